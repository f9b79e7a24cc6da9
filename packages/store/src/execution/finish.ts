import type { MapErrorCode } from '@mapmill/contracts';
import type { Database } from '../database/connect.ts';
import { UUID } from '../database/sql-types.ts';
import type { LinkChunk } from '../links/chunk-codec.ts';
import { endRuns } from '../runs/end-runs.ts';
import { buildLeaseCondition, buildFutureTimestamp, type RunAttempt } from './lease.ts';

// Each write returns false once the attempt has lost its lease.

/** Stores a chunk and renews the lease. The row lock makes both atomic with respect to a cancel. */
export async function appendChunk(
  db: Database,
  attempt: RunAttempt,
  chunk: LinkChunk,
  leaseMs: number,
): Promise<boolean> {
  const rows = await db.query(
    db.raw.sql`
      WITH run AS (
        UPDATE runs SET lease_expires_at = ${buildFutureTimestamp(db, leaseMs)}
        WHERE ${buildLeaseCondition(db, attempt)} RETURNING id, epoch
      ), stored AS (
        INSERT INTO link_chunks (run_id, epoch, first_index, count, data)
        SELECT id, epoch, ${chunk.firstIndex}::int, ${chunk.count}::int, ${chunk.data}::bytea
        FROM run ON CONFLICT DO NOTHING
      )
      SELECT id FROM run`
      .returnsRow({ id: UUID })
      .build(),
  );
  return rows.length > 0;
}

/**
 * Deletes an attempt's link chunks unless it is processing or completed, and the checkpoint of a
 * failed or cancelled run. A cancel also deletes them, but its snapshot misses a chunk that was
 * committed while it waited for the row lock.
 */
export async function discardChunks(db: Database, { runId, epoch }: RunAttempt): Promise<void> {
  await db.execute(
    db.raw.sql`
      WITH checkpoint AS (
        DELETE FROM checkpoint_chunks WHERE run_id = (
          SELECT id FROM runs WHERE id = ${runId}::uuid AND status IN ('failed', 'cancelled')
        )
      )
      DELETE FROM link_chunks WHERE run_id = ${runId}::uuid AND epoch = ${epoch}::int
        AND NOT EXISTS (
          SELECT FROM runs WHERE id = ${runId}::uuid AND epoch = ${epoch}::int
            AND status IN ('processing', 'completed')
        )`
      .affectedCount()
      .build(),
  );
}

export async function failRun(
  db: Database,
  attempt: RunAttempt,
  errorCode: MapErrorCode,
  message: string,
): Promise<boolean> {
  // `message` may contain text from a site, and a Postgres text column rejects NUL.
  const failure = { status: 'failed', errorCode, message: message.replaceAll('\0', '') } as const;
  return (
    (await endRuns(db, attempt.workspaceId, buildLeaseCondition(db, attempt), failure)).length > 0
  );
}
