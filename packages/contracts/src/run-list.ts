import * as z from 'zod';
import { seedSchema, textSchema } from './map-options.ts';
import type { RunOutcome } from './outcome.ts';
import { pageFields, pageQueryFields } from './paging.ts';
import { runOutcomeSchema, runSchema, runStatusSchema } from './runs.ts';
import { MAX_URL_LENGTH } from './seed.ts';

/** The maximum number of runs that one request lists by id, cancels or deletes. */
export const MAX_BULK_RUNS = 10_000;

const idSchema = z.uuid('must be a UUID');

export const runFilterSchema = z.strictObject({
  type: z
    .enum(['map', 'crawl', 'deep_crawl', 'extract', 'source_sync', 'search'])
    .optional()
    .describe("Every run is a `map`. The others are Bulkgrid's, and match nothing."),
  status: runStatusSchema.optional(),
  outcome: z
    .preprocess(
      (value) => (typeof value === 'string' ? value.split(',') : value),
      z.array(runOutcomeSchema).max(20),
    )
    .optional()
    .describe('A comma-separated list of outcomes.'),
  q: textSchema
    .trim()
    .max(MAX_URL_LENGTH)
    .optional()
    .describe(
      "A prefix of a run's id, or a substring of its URL. Case, scheme and `www.` are ignored.",
    ),
  url: seedSchema
    .optional()
    .describe('Matches runs with this URL, ignoring the scheme and `www.`.'),
  batch_id: idSchema.optional().describe('Matches the current run of each site in the batch.'),
});

/** The filters of `GET /runs`, after parsing. */
export type RunFilter = z.output<typeof runFilterSchema>;

const ORDER_FIELDS = [
  'created_at',
  'updated_at',
  'started_at',
  'completed_at',
  'status',
  'url',
  'input',
] as const;

const orderSchema = z
  .string()
  .max(100)
  .transform((text) => {
    const [name = '', direction = 'desc'] = text.replace(/^-/, '').split(/[.:, ]/);
    return { field: name.replace(/At$/, '_at'), direction: direction.toLowerCase() };
  })
  .pipe(z.object({ field: z.enum(ORDER_FIELDS), direction: z.enum(['asc', 'desc']) }));

export const listRunsQuerySchema = runFilterSchema.extend({
  orderBy: orderSchema
    .optional()
    .describe(
      `One of ${ORDER_FIELDS.join(', ')} (a batch's order). Descending, unless \`:asc\` follows.`,
    ),
  ...pageQueryFields,
});

/** The query of `GET /runs`, after parsing. */
export type RunListing = z.output<typeof listRunsQuerySchema>;

/** The query of `GET /runs`, before parsing. */
export type ListRunsQuery = Partial<Omit<RunListing, 'outcome' | 'orderBy'>> & {
  outcome?: RunOutcome | `${RunOutcome},${string}` | undefined;
  orderBy?: `${(typeof ORDER_FIELDS)[number]}${'' | ':asc' | ':desc'}` | undefined;
};

export const runListSchema = z
  .object({ runs: z.array(runSchema), ...pageFields })
  .meta({ id: 'RunList' });

export type RunList = z.infer<typeof runListSchema>;

export const runIdListSchema = z
  .object({
    runs: z
      .array(runSchema.pick({ id: true, status: true }).meta({ id: 'RunId' }))
      .describe('The newest 10,000.'),
    total: z.int(),
  })
  .meta({ id: 'RunIdList' });

/** The response of `GET /runs/ids`. */
export type RunIdList = z.infer<typeof runIdListSchema>;

export const bulkRequestSchema = z
  .strictObject({
    ids: z.array(idSchema).min(1).max(MAX_BULK_RUNS),
  })
  .meta({ id: 'BulkRequest' });

export const bulkResultSchema = z
  .object({
    success: z.literal(true),
    count: z
      .int()
      .describe('The number of affected runs. Missing runs and runs in another state are skipped.'),
  })
  .meta({ id: 'BulkResult' });

/** The response of `POST /runs/cancel` and `POST /runs/delete`. */
export type BulkResult = z.infer<typeof bulkResultSchema>;
