import * as z from 'zod';
import { batchSchema } from './batches.ts';
import { checkSchema } from './monitors.ts';
import { runSchema } from './runs.ts';

function defineEvent(id: string, type: string, data: z.ZodType, description: string) {
  const timestamp = z.iso.datetime().describe('When the run, batch or check ended.');
  return z.object({ type: z.literal(type), timestamp, data }).meta({ id, description });
}

const runData = runSchema
  .omit({ webhook: true, previous_run_id: true, replaced_by: true })
  .meta({ id: 'RunEventData', description: 'The run, without links or per-sitemap data.' });

const batchData = batchSchema.omit({ webhook: true }).meta({ id: 'BatchEventData' });

const changedData = checkSchema
  .extend({ monitor_name: z.string().nullable() })
  .meta({ id: 'MonitorChangedEventData' });

const failingData = changedData
  .extend({
    sites: z
      .array(z.object({ url: z.string(), message: z.string() }).meta({ id: 'FailingSite' }))
      .describe(
        'Up to 100 sites that started to fail in this check. Empty if the check was not admitted.',
      ),
  })
  .meta({ id: 'MonitorFailingEventData' });

/** The request body of every webhook. */
export const WEBHOOK_EVENT_SCHEMAS = [
  defineEvent('RunCompletedEvent', 'run.completed', runData, 'A run has completed.'),
  defineEvent('RunFailedEvent', 'run.failed', runData, 'A run has failed.'),
  defineEvent('RunCancelledEvent', 'run.cancelled', runData, 'A run was cancelled.'),
  defineEvent('BatchCompletedEvent', 'batch.completed', batchData, "A batch's runs have ended."),
  defineEvent('MonitorChangedEvent', 'monitor.changed', changedData, 'A check found changes.'),
  defineEvent(
    'MonitorFailingEvent',
    'monitor.failing',
    failingData,
    'Sites or checks started to fail.',
  ),
];
