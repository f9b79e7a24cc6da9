import * as z from 'zod';
import { MAP_ERROR_CODES } from './errors.ts';
import { seedWithCredentialsSchema } from './map-options.ts';
import { linkSchema, mapProgressSchema, mapResultSchema } from './map-result.ts';
import { RUN_OUTCOMES } from './outcome.ts';
import { pageFields, pageQueryFields, defineNumericParameter } from './paging.ts';
import {
  createConfigSchema,
  runConfigSchema,
  type ServerLimits,
  type RunConfigInput,
} from './run-config.ts';
import { RUN_STATUSES } from './run-status.ts';
import { webhookRequestSchema, webhookStateSchema } from './webhooks.ts';

export const MAX_WAIT_SECONDS = 300;
export const MAX_LINKS_PAGE = 100_000;

/** The maximum size of the per-sitemap data and evidence that `links=false` includes by default. */
export const MAX_POLL_DETAILS_BYTES = 128 * 1024;

export const runStatusSchema = z.enum(RUN_STATUSES).meta({ id: 'RunStatus' });
export const runOutcomeSchema = z.enum(RUN_OUTCOMES).meta({ id: 'RunOutcome' });

export function createRunSchema(limits: ServerLimits) {
  return z
    .strictObject({
      type: z.literal('map').optional(),
      url: seedWithCredentialsSchema,
      config: runConfigSchema(limits).prefault({}),
      webhook: webhookRequestSchema.optional(),
    })
    .meta({
      id: 'CreateRunRequest',
      examples: [{ url: 'https://example.com', config: { limit: 100 } }],
    });
}

/** The body of `POST /runs`. */
export type CreateRunRequest = z.input<ReturnType<typeof createRunSchema>>;

export const configChangesSchema = z
  .looseObject({})
  .meta({ id: 'RunConfigChanges' })
  .optional()
  .describe("Options to override, such as `limit`. The others keep the run's values.");

export const retryRunSchema = z
  .strictObject({
    config: configChangesSchema,
    resume: z
      .boolean()
      .optional()
      .describe(
        'Continue a `resumable` crawl without fetching its pages again. A limit that truncated it is raised to the maximum, unless `config` sets it.',
      ),
    urls: z
      .array(z.string())
      .max(1)
      .optional()
      .describe("For Bulkgrid's clients: the run's own URL."),
  })
  .meta({ id: 'RetryRunRequest' });

/** The body of `POST /runs/{id}/retry`, which is optional. */
export interface RetryRunRequest {
  config?: RunConfigInput | undefined;
  /** Continues a `resumable` crawl without fetching its pages again. */
  resume?: boolean | undefined;
}

// A stored run may have been admitted under higher limits than the current ones.
const storedConfigSchema = createConfigSchema({
  maxLimit: Number.MAX_SAFE_INTEGER,
  maxTimeoutMs: Number.MAX_SAFE_INTEGER,
  maxCrawlTimeoutMs: Number.MAX_SAFE_INTEGER,
  maxSitemaps: Number.MAX_SAFE_INTEGER,
  maxSitemapBytes: Number.MAX_SAFE_INTEGER,
  maxPages: Number.MAX_SAFE_INTEGER,
}).meta({ id: 'StoredRunConfig' });

export const runSchema = z
  .object({
    id: z.uuid(),
    workspace_id: z.uuid(),
    type: z.literal('map'),
    status: runStatusSchema,
    outcome: runOutcomeSchema.nullable().describe('Null until the run has ended.'),
    url: z.string(),
    urls: z.array(z.string()),
    config: storedConfigSchema,
    progress: mapProgressSchema,
    stop_requested: z.boolean().describe('Whether `POST /runs/{id}/stop` was called on the run.'),
    resumable: z.boolean().describe('Whether a retry with `resume` can continue this crawl.'),
    error_code: z.enum(MAP_ERROR_CODES).nullable(),
    last_error: z.string().nullable(),
    retry_of: z.uuid().nullable(),
    batch_id: z.uuid().nullable(),
    replaced_by: z
      .uuid()
      .optional()
      .describe(
        'The run that the batch uses for this site instead: a retry, or a previous run with a better result. Omitted in listings.',
      ),
    previous_run_id: z
      .uuid()
      .optional()
      .describe('The run that a diff compares with by default, if any. Omitted in listings.'),
    credits_used: z.number(),
    webhook: webhookStateSchema.nullable(),
    created_at: z.iso.datetime(),
    updated_at: z.iso.datetime(),
    started_at: z.iso.datetime().nullable(),
    completed_at: z.iso.datetime().nullable(),
    processing_time_ms: z.int().nullable(),
    result_data: mapResultSchema
      .partial({ links: true, sitemaps: true, sitemap_details: true })
      .meta({ id: 'RunResult' })
      .nullable()
      .describe('Set once completed. Listings omit links, per-sitemap data and evidence.'),
  })
  .meta({ id: 'Run' });

/** A map on the server. */
export type Run = z.infer<typeof runSchema>;

const waitSchema = defineNumericParameter(z.number().min(0).max(MAX_WAIT_SECONDS))
  .optional()
  .describe('The maximum number of seconds to wait for the run to end before responding.');

const booleanParameterSchema = z.enum(['true', 'false']).optional();

export const getRunQuerySchema = z.strictObject({
  wait: waitSchema,
  links: booleanParameterSchema.describe(
    '`false` omits the links, and per-sitemap data and evidence of more than 128 kB.',
  ),
  details: booleanParameterSchema.describe(
    '`true` includes per-sitemap data and evidence of any size.',
  ),
  includeResults: booleanParameterSchema.describe(
    "For Bulkgrid's clients: `true` adds empty `crawl_results`.",
  ),
});

export const linksQuerySchema = z.strictObject({
  offset: defineNumericParameter(z.int().min(0)).default(0),
  limit: defineNumericParameter(z.int().min(1).max(MAX_LINKS_PAGE)).default(1000),
});

export const linksPageSchema = z
  .object({
    links: z.array(linkSchema),
    offset: z.int(),
    limit: z.int(),
    total: z.int(),
  })
  .meta({ id: 'LinksPage' });

export type LinksPage = z.infer<typeof linksPageSchema>;

// Bulkgrid's clients may add `incremental`, `known` and `dirty`, which cannot change an empty page.
export const resultsQuerySchema = z.object(pageQueryFields);

export const resultsPageSchema = z
  .object({ results: z.array(z.unknown()).max(0), ...pageFields })
  .meta({ id: 'ResultsPage' });

export const exportQuerySchema = z.strictObject({
  format: z
    .enum(['json', 'ndjson', 'csv', 'txt', 'sitemap'])
    .meta({ id: 'ExportFormat' })
    .default('json'),
  wait: waitSchema,
});

export type ExportFormat = z.output<typeof exportQuerySchema>['format'];

export const successSchema = z.object({ success: z.literal(true) }).meta({ id: 'Success' });
