import * as z from 'zod';
import { MAX_BATCH_URLS } from './batches.ts';
import {
  changeReasonSchema,
  MAX_DIFF_LINKS,
  movedToSchema,
  unconfirmedReasonSchema,
} from './diff.ts';
import { seedWithCredentialsSchema, textSchema } from './map-options.ts';
import { pageFields, defineNumericParameter } from './paging.ts';
import { createConfigSchema, memoizeSchema, type ServerLimits } from './run-config.ts';
import { runSchema } from './runs.ts';
import { webhookRequestSchema, webhookStateSchema } from './webhooks.ts';

/** The maximum number of monitors in a workspace. */
export const MAX_MONITORS = 2000;
export const MIN_CHECK_INTERVAL_MINUTES = 5;
export const CHANGE_RETENTION_DAYS = 90;
/** The number of recent checks that are retained for each monitor. */
export const KEPT_CHECKS = 1000;
/** The number of recent checks whose batch and runs are retained. */
export const CHECKS_WITH_RUNS = 3;
export const DEFAULT_CHANGES_PAGE = 1000;
export const MAX_CHANGES_PAGE = 10_000;

const scheduleSchema = z
  .strictObject({
    cron: textSchema.trim().min(1).max(200).describe('Five fields, such as `0 6 * * *`.'),
    timezone: textSchema.trim().min(1).max(100).default('UTC').describe('Such as `Europe/Berlin`.'),
  })
  .meta({ id: 'Schedule' });

/** When a monitor checks its sites. */
export type Schedule = z.output<typeof scheduleSchema>;

const createMonitorFields = memoizeSchema((limits) => {
  // A truncated map cannot confirm additions or removals, so `limit` defaults to its maximum.
  const maxLimit = Math.min(limits.maxLimit, MAX_DIFF_LINKS);
  const config = createConfigSchema(limits)
    .safeExtend({
      limit: z
        .int()
        .min(1)
        .max(maxLimit)
        .default(maxLimit)
        .describe('The maximum number of links for each site.'),
    })
    .meta({ id: 'MonitorConfig' });
  return {
    name: textSchema.trim().min(1).max(200).nullable(),
    urls: z.array(seedWithCredentialsSchema).min(1).max(MAX_BATCH_URLS),
    config,
    schedule: scheduleSchema,
    webhook: webhookRequestSchema.nullable(),
    paused: z.boolean(),
  };
});

export function createMonitorSchema(limits: ServerLimits) {
  const fields = createMonitorFields(limits);
  return z
    .strictObject({ ...fields, config: fields.config.prefault({}) })
    .partial({ name: true, webhook: true, paused: true })
    .meta({
      id: 'CreateMonitorRequest',
      examples: [{ urls: ['example.com'], schedule: { cron: '0 6 * * *' } }],
    });
}

/** The body of `POST /monitors`. */
export type CreateMonitorRequest = z.input<ReturnType<typeof createMonitorSchema>>;

export type NewMonitor = z.output<ReturnType<typeof createMonitorSchema>>;

export function createMonitorUpdateSchema(limits: ServerLimits) {
  const siteUrls = z.array(seedWithCredentialsSchema).max(MAX_BATCH_URLS);
  return z
    .strictObject({
      ...createMonitorFields(limits),
      add_urls: siteUrls.describe('Sites to add. The other sites are kept.'),
      remove_urls: siteUrls.describe('Sites to remove, before `add_urls` is applied.'),
    })
    .partial()
    .meta({ id: 'UpdateMonitorRequest', examples: [{ paused: true }] });
}

/** The body of `PATCH /monitors/{id}`. Each specified field is replaced, not merged. */
export type UpdateMonitorRequest = z.input<ReturnType<typeof createMonitorUpdateSchema>>;

export type MonitorUpdate = z.output<ReturnType<typeof createMonitorUpdateSchema>>;

export const checkSchema = z
  .object({
    id: z.uuid(),
    monitor_id: z.uuid(),
    status: z
      .enum(['processing', 'completed', 'failed', 'cancelled'])
      .describe(
        'A check that compared no site is `cancelled` if its runs were cancelled, and otherwise `failed`.',
      ),
    batch_id: z.uuid().nullable().describe('Null if it was not admitted, or its runs are deleted.'),
    scheduled_for: z.iso.datetime().nullable().describe('Null for a manually started check.'),
    added: z.int(),
    removed: z.int(),
    changed: z.int(),
    unlisted: z.int(),
    unconfirmed: z.int().describe('The number of absent links whose removal is not confirmed.'),
    baselined: z
      .int()
      .describe(
        'The number of links that entered or left the baseline without a change in the feed.',
      ),
    total: z.int().nullable().describe('Links in the baseline once the check has ended.'),
    incomplete_sites: z.int(),
    failed_sites: z.int(),
    error_code: z
      .string()
      .nullable()
      .describe('The error code of the rejected admission or of a failed site.'),
    last_error: z.string().nullable(),
    warning: z
      .string()
      .nullable()
      .describe('The reason why the `changed` entries may be unreliable.'),
    cursor: z.string().describe("The feed cursor at which the check's changes start."),
    created_at: z.iso.datetime(),
    completed_at: z.iso.datetime().nullable(),
  })
  .meta({ id: 'MonitorCheck' });

/** One execution of a monitor, which maps each of its sites. */
export type MonitorCheck = z.infer<typeof checkSchema>;

export const checkListSchema = z
  .object({ checks: z.array(checkSchema), ...pageFields })
  .meta({ id: 'MonitorCheckList' });

export type MonitorCheckList = z.infer<typeof checkListSchema>;

const monitorSiteSchema = z
  .object({
    url: z.string(),
    status: z
      .enum(['new', 'ok', 'incomplete', 'failing'])
      .describe("The status of the site's last map. `new` before the first one."),
    total: z.int().describe("The number of links in the site's baseline."),
    unconfirmed: z.int().describe("The number of the site's unconfirmed pages."),
    message: z.string().nullable().describe('The reason for an `incomplete` or `failing` status.'),
  })
  .meta({ id: 'MonitorSite' });

export type MonitorSite = z.infer<typeof monitorSiteSchema>;

export const monitorSchema = z
  .object({
    id: z.uuid(),
    workspace_id: z.uuid(),
    name: z.string().nullable(),
    urls: z.array(z.string()),
    config: runSchema.shape.config,
    schedule: scheduleSchema,
    paused: z.boolean(),
    webhook: webhookStateSchema
      .nullable()
      .describe('The webhook, with the delivery state of the latest event.'),
    next_check_at: z.iso.datetime().nullable().describe('Null while paused.'),
    last_check: checkSchema.nullable(),
    sites: z.array(monitorSiteSchema).optional().describe('Omitted in listings.'),
    created_at: z.iso.datetime(),
    updated_at: z.iso.datetime(),
  })
  .meta({ id: 'Monitor' });

/** Sites that are mapped on a schedule. */
export type Monitor = z.infer<typeof monitorSchema>;

export const monitorListSchema = z
  .object({ monitors: z.array(monitorSchema), ...pageFields })
  .meta({ id: 'MonitorList' });

export type MonitorList = z.infer<typeof monitorListSchema>;

const changeSchema = z
  .object({
    site: z.string(),
    url: z.string(),
    kind: z
      .enum(['added', 'removed', 'changed', 'unlisted'])
      .describe('`unlisted`: the site no longer lists the page, but it still responds.'),
    reason: changeReasonSchema.optional().describe('Set if `kind` is `changed`.'),
    moved_to: movedToSchema,
    at: z.iso.datetime(),
  })
  .meta({ id: 'MonitorChange' });

/** One entry of a monitor's feed. */
export type MonitorChange = z.infer<typeof changeSchema>;

export const changesQuerySchema = z.strictObject({
  after: z.string().max(100).optional().describe('The `next` cursor of a previous response.'),
  limit: defineNumericParameter(z.int().min(1).max(MAX_CHANGES_PAGE))
    .optional()
    .describe(`The default is ${DEFAULT_CHANGES_PAGE} for JSON, and all changes for CSV.`),
  order: z
    .enum(['oldest', 'newest'])
    .default('oldest')
    .describe('`newest` reads the feed backwards.'),
  site: seedWithCredentialsSchema.optional().describe('Selects the changes of this site.'),
  check_id: z.uuid().optional().describe('Selects the changes that this check reported.'),
  format: z.enum(['json', 'csv']).default('json'),
});

/** The query of `GET /monitors/{id}/changes`. */
export type ChangesQuery = Partial<Omit<z.output<typeof changesQuerySchema>, 'format'>>;

export const changesPageSchema = z
  .object({
    changes: z.array(changeSchema),
    next: z
      .string()
      .describe('The cursor to send as `after` in the next request. An empty page has one too.'),
    has_more: z.boolean(),
  })
  .meta({ id: 'ChangesPage' });

export type ChangesPage = z.infer<typeof changesPageSchema>;

export const monitorLinksSchema = z
  .object({
    next: z.string().describe('The feed cursor of the first change that `links` does not reflect.'),
    links: z.array(z.object({ site: z.string(), url: z.string() }).meta({ id: 'MonitorLink' })),
  })
  .meta({ id: 'MonitorLinks' });

/** A monitor's baseline: the current links of all its sites. */
export type MonitorLinks = z.infer<typeof monitorLinksSchema>;

const unconfirmedPageSchema = z
  .object({
    site: z.string(),
    url: z.string(),
    reason: unconfirmedReasonSchema,
    status_code: z.int().optional().describe('The status of the last response, if any.'),
    since: z.iso.datetime().describe('The time of the first check that could not confirm it.'),
  })
  .meta({ id: 'UnconfirmedPage' });

/** A page in the baseline that may have been removed. */
export type UnconfirmedPage = z.infer<typeof unconfirmedPageSchema>;

export const unconfirmedPagesSchema = z
  .object({ pages: z.array(unconfirmedPageSchema) })
  .meta({ id: 'UnconfirmedPages' });

/** The response of `GET /monitors/{id}/unconfirmed`. */
export type UnconfirmedPages = z.infer<typeof unconfirmedPagesSchema>;
