import type { Batch } from '@mapmill/contracts';
import { findBatch } from '@mapmill/store';
import { redactWebhook } from '../account/redact-webhook.ts';
import { createNotFoundError, requireUuid } from '../http/not-found.ts';
import type { RequestContext } from '../http/route.ts';
import type { Services } from '../services.ts';

/** Reads the batch with the path's `{id}`, or throws `BATCH_NOT_FOUND`. */
export async function readBatch({ db }: Services, { caller, id }: RequestContext): Promise<Batch> {
  const batch = await findBatch(db, caller.workspaceId, requireUuid('batch', id));
  if (!batch) throw createNotFoundError('batch', id);
  return redactWebhook(batch, caller);
}
