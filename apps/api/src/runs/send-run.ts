import { findPreviousRunId, findReplacementId, type StoredRun } from '@mapmill/store';
import { redactWebhook } from '../account/redact-webhook.ts';
import type { RequestContext } from '../http/route.ts';
import type { Services } from '../services.ts';
import { withBulkgridFields } from './bulkgrid.ts';
import { isCompleted } from './read-run.ts';
import { buildResultWithDetails, buildFullResult } from './run-links.ts';

export interface RunParts {
  /**
   * The parts of a completed run's result to send. `summary` includes the details only if they are
   * small.
   */
  result?: 'full' | 'details' | 'summary';
  extraFields?: object;
}

export async function sendRun(
  services: Services,
  context: RequestContext,
  stored: StoredRun,
  { result = 'full', extraFields }: RunParts = {},
): Promise<void> {
  const run = {
    ...withBulkgridFields(redactWebhook(stored.run, context.caller)),
    ...extraFields,
    replaced_by: await findReplacementId(services.db, stored),
    previous_run_id: await findPreviousRunId(services.db, stored),
  };
  if (result === 'summary' || !isCompleted(stored)) return void context.response.json(run);
  const read = result === 'full' ? buildFullResult : buildResultWithDetails;
  await services.downloads.sendJson(context, {
    ...run,
    result_data: await read(services, context, stored),
  });
}
