import { hash } from 'node:crypto';
import { MapmillError } from '@mapmill/contracts';
import stringify from 'safe-stable-stringify';
import type { Database, Queryable, Transaction } from '../database/connect.ts';
import type { Admitted } from './insert-runs.ts';

export interface Idempotency {
  key: string;
  /** Equal for requests that are the same. */
  fingerprint: string;
  /** The fingerprint that version 0.1.0 would have stored for this request. */
  formerFingerprint?: string | undefined;
}

/** Equal for requests that differ only in the order of their keys. */
export function hashRequest(request: object): string {
  return hash('sha256', stringify(request), 'base64');
}

/** The runs of a previous request with `key`. Throws if its fingerprint differs. */
export async function findReplay(
  db: Queryable,
  workspaceId: string,
  { key, fingerprint, formerFingerprint }: Idempotency,
): Promise<Admitted | undefined> {
  const previous = await db.orm.public.IdempotencyKey.first({ workspaceId, key });
  if (!previous) return undefined;
  if (![fingerprint, formerFingerprint].includes(previous.fingerprint)) {
    throw new MapmillError(
      'IDEMPOTENCY_KEY_REUSED',
      'This Idempotency-Key was used for a different request.',
    );
  }
  return { batchId: previous.batchId, runIds: previous.runIds as string[] };
}

export async function saveIdempotencyKey(
  tx: Transaction,
  workspaceId: string,
  { key, fingerprint }: Idempotency,
  { batchId, runIds }: Admitted,
): Promise<void> {
  await tx.execute(
    tx.sql.public.idempotency_keys
      .insert([{ workspace_id: workspaceId, key, fingerprint, batch_id: batchId, run_ids: runIds }])
      .build(),
  );
}

/** Deletes a key whose run or batch was deleted, unless another request has reused the key. */
export async function deleteIdempotencyKey(
  db: Database,
  workspaceId: string,
  key: string,
  deletedId: string,
): Promise<void> {
  await db.execute(
    db.raw.sql`
      DELETE FROM idempotency_keys
      WHERE workspace_id = ${workspaceId}::uuid AND key = ${key}
        AND ${deletedId} IN (run_ids ->> 0, batch_id::text)`
      .affectedCount()
      .build(),
  );
}
