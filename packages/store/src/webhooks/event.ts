import type { Database } from '../database/connect.ts';
import { toCheck } from '../monitors/checks.ts';
import { findBatch } from '../runs/batches.ts';
import { findListedRun } from '../runs/find-run.ts';
import type { Delivery } from './deliveries.ts';

/** The body of a webhook, in the shape that Standard Webhooks recommends. */
export interface WebhookEvent {
  type: string;
  timestamp: string;
  data: object;
}

/** Returns undefined if the run, batch or monitor has been deleted. */
export function readWebhookEvent(
  db: Database,
  { workspaceId, runId, batchId, checkId, type }: Delivery,
): Promise<WebhookEvent | undefined> {
  if (checkId && type) return readCheckEvent(db, checkId, type);
  return batchId ? readBatchEvent(db, workspaceId, batchId) : readRunEvent(db, runId ?? '');
}

async function readRunEvent(db: Database, id: string): Promise<WebhookEvent | undefined> {
  const stored = await findListedRun(db, id);
  if (!stored) return undefined;
  const { webhook: _state, ...data } = stored.run;
  return { type: `run.${data.status}`, timestamp: data.completed_at ?? data.updated_at, data };
}

async function readBatchEvent(
  db: Database,
  workspaceId: string,
  id: string,
): Promise<WebhookEvent | undefined> {
  const batch = await findBatch(db, workspaceId, id);
  if (!batch) return undefined;
  const { endedAt } = await db.orm.public.Run.where({ batchId: id }).aggregate((runs) => ({
    endedAt: runs.max('completedAt'),
  }));
  const { webhook: _state, ...data } = batch;
  return { type: 'batch.completed', timestamp: (endedAt ?? new Date()).toISOString(), data };
}

async function readCheckEvent(
  db: Database,
  id: string,
  type: string,
): Promise<WebhookEvent | undefined> {
  const row = await db.orm.public.MonitorCheck.where({ id })
    .include('monitor', (monitor) => monitor.select('name'))
    .first();
  if (!row) return undefined;
  const check = toCheck(row);
  const data = {
    ...check,
    monitor_name: row.monitor?.name ?? null,
    ...(type === 'monitor.failing' && { sites: row.newlyFailing }),
  };
  return { type, timestamp: check.completed_at ?? check.created_at, data };
}
