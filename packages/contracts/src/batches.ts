import * as z from 'zod';
import { nameSchema } from './account.ts';
import { pageFields } from './paging.ts';
import { runConfigSchema, type ServerLimits, type RunConfigInput } from './run-config.ts';
import { configChangesSchema, runOutcomeSchema, runSchema, runStatusSchema } from './runs.ts';
import { webhookRequestSchema, webhookStateSchema } from './webhooks.ts';

export const MAX_BATCH_URLS = 10_000;

export function createBatchSchema(limits: ServerLimits) {
  return z
    .strictObject({
      name: nameSchema.optional(),
      urls: z
        .array(z.unknown().meta({ type: 'string' }))
        .min(1)
        .max(MAX_BATCH_URLS)
        .describe('One run is created for each URL. Invalid items are reported in `rejected`.'),
      config: runConfigSchema(limits).prefault({}),
      webhook: webhookRequestSchema.optional().describe('Called once, when every run has ended.'),
    })
    .meta({ id: 'CreateBatchRequest', examples: [{ urls: ['example.com', 'example.org'] }] });
}

/** The body of `POST /batches`. */
export type CreateBatchRequest = Omit<z.input<ReturnType<typeof createBatchSchema>>, 'urls'> & {
  urls: readonly string[];
};

export const createdBatchSchema = z
  .object({
    id: z.uuid(),
    run_ids: z.array(z.uuid()).describe('One for each URL that was not rejected, in input order.'),
    rejected: z.array(
      z
        .object({
          index: z.int(),
          url: z.string(),
          code: z.literal('INVALID_ATTRIBUTES'),
          message: z.string(),
        })
        .meta({ id: 'RejectedUrl' }),
    ),
  })
  .meta({ id: 'CreatedBatch' });

/** The response of `POST /batches`. */
export type CreatedBatch = z.infer<typeof createdBatchSchema>;

export const batchSchema = z
  .object({
    id: z.uuid(),
    name: z.string().nullable(),
    config: runSchema.shape.config
      .nullable()
      .describe('The config that the batch was created with.'),
    check: z
      .object({ id: z.uuid(), monitor_id: z.uuid() })
      .meta({ id: 'BatchCheck' })
      .nullable()
      .describe("The monitor's check that created the batch. `GET /batches` omits such batches."),
    total: z.int().describe('The number of sites. Each is counted once, by its current run.'),
    counts: z.record(runStatusSchema, z.int()),
    outcomes: z
      .record(runOutcomeSchema, z.int())
      .describe('The number of ended runs with each outcome.'),
    unused_retries: z
      .int()
      .describe(
        'The number of sites that keep a previous result, because their last retry gave no better one.',
      ),
    webhook: webhookStateSchema.nullable(),
    created_at: z.iso.datetime(),
  })
  .meta({ id: 'Batch' });

/** A batch's progress. It has ended when no run is pending or processing. */
export type Batch = z.infer<typeof batchSchema>;

export const batchListSchema = z
  .object({ batches: z.array(batchSchema), ...pageFields })
  .meta({ id: 'BatchList' });

export type BatchList = z.infer<typeof batchListSchema>;

export const retryBatchSchema = z
  .strictObject({
    outcomes: z
      .array(runOutcomeSchema)
      .min(1)
      .max(20)
      .describe('Runs with one of these outcomes are retried.'),
    config: configChangesSchema,
  })
  .meta({
    id: 'RetryBatchRequest',
    examples: [{ outcomes: ['failed', 'truncated'], config: { limit: 50_000 } }],
  });

/** The body of `POST /batches/{id}/retry`. */
export type RetryBatchRequest = Omit<z.input<typeof retryBatchSchema>, 'config'> & {
  config?: RunConfigInput | undefined;
};

export const retriedBatchSchema = batchSchema
  .extend({
    run_ids: z.array(z.uuid()).describe('The new runs, in input order.'),
  })
  .meta({ id: 'RetriedBatch' });

/** The response of `POST /batches/{id}/retry`. */
export type RetriedBatch = z.infer<typeof retriedBatchSchema>;

export const batchExportQuerySchema = z.strictObject({
  format: z.enum(['csv', 'ndjson', 'txt']).meta({ id: 'BatchExportFormat' }).default('csv'),
});

export type BatchExportFormat = z.output<typeof batchExportQuerySchema>['format'];
