// A checkpoint is an append-only log of opaque chunks that outlives the run's attempts. For a
// completed run, `checkpoint_epoch` is set only while a retry with `resume` can continue it.
import type { Database, Queryable, Transaction } from '../database/connect.ts';
import { INT, UUID } from '../database/sql-types.ts';
import { createConditionTag, type RunCondition } from '../runs/run-condition.ts';
import { buildFutureTimestamp, buildLeaseCondition, type RunAttempt } from './lease.ts';

const PAGE_BYTES = 2 ** 21;
const MAX_PAGE_CHUNKS = 256;

export interface CheckpointChunk {
  /** Starts at the claim's `checkpointLength`, and increases by 1 with each chunk. */
  index: number;
  data: Uint8Array;
  /** The part of the run's `timeout` that this attempt and the earlier ones have used. */
  elapsedMs: number;
}

/**
 * Stores a chunk and renews the lease. Returns false if the attempt has lost its lease. Repeating
 * a call changes nothing.
 */
export async function appendCheckpoint(
  db: Database,
  attempt: RunAttempt,
  { index, data, elapsedMs }: CheckpointChunk,
  leaseMs: number,
): Promise<boolean> {
  const rows = await db.query(
    db.raw.sql`
      WITH run AS (
        UPDATE runs SET
          lease_expires_at = ${buildFutureTimestamp(db, leaseMs)}, checkpoint_epoch = epoch,
          checkpoint_length = greatest(checkpoint_length, ${index + 1}::int),
          elapsed_ms = greatest(elapsed_ms, ${elapsedMs}::int)
        WHERE ${buildLeaseCondition(db, attempt)} RETURNING id
      ), stored AS (
        INSERT INTO checkpoint_chunks (run_id, index, data)
        SELECT id, ${index}::int, ${data}::bytea FROM run ON CONFLICT DO NOTHING
      )
      SELECT id FROM run`
      .returnsRow({ id: UUID })
      .build(),
  );
  return rows.length > 0;
}

/**
 * Yields the run's chunks in order, reading about `PAGE_BYTES` at a time. `runQuery` lets the
 * caller retry each read.
 */
export async function* readCheckpoint(
  db: Database,
  runId: string,
  runQuery = <Result>(query: () => Promise<Result>) => query(),
): AsyncGenerator<Uint8Array> {
  for (let firstIndex = 0; ;) {
    const rows = await runQuery(() => readPage(db, runId, firstIndex));
    if (rows.length === 0) return;
    for (const { index, data } of rows) {
      firstIndex = index + 1;
      yield data;
    }
  }
}

// `octet_length` does not read a value that is stored out of line.
async function readPage(db: Database, runId: string, firstIndex: number) {
  return db.query(
    db.raw.sql`
      SELECT index, data FROM checkpoint_chunks
      WHERE run_id = ${runId}::uuid AND index = ANY (ARRAY(
        SELECT index FROM (
          SELECT index, sum(size) OVER (ORDER BY index) - size AS start FROM (
            SELECT index, octet_length(data) AS size FROM checkpoint_chunks
            WHERE run_id = ${runId}::uuid AND index >= ${firstIndex}::int
            ORDER BY index LIMIT ${MAX_PAGE_CHUNKS}::int
          ) AS sizes
        ) AS offsets WHERE start < ${PAGE_BYTES}::int
      ))
      ORDER BY index`
      .returnsRow({ index: INT, data: 'pg/bytea@1' })
      .build(),
  );
}

/** Gives a checkpoint to the run that continues it. No data is copied. */
export async function moveCheckpoint(tx: Transaction, fromId: string, toId: string): Promise<void> {
  await tx.execute(
    tx.raw.sql`
      WITH source AS (
        UPDATE runs SET checkpoint_epoch = NULL WHERE id = ${fromId}::uuid
        RETURNING checkpoint_length, progress
      ), moved AS (
        UPDATE checkpoint_chunks SET run_id = ${toId}::uuid WHERE run_id = ${fromId}::uuid
      )
      UPDATE runs SET is_resumed = true, checkpoint_length = source.checkpoint_length,
        progress = source.progress
      FROM source WHERE id = ${toId}::uuid`
      .affectedCount()
      .build(),
  );
}

/** True for a row of `runs` that a monitor's check admitted. The monitor takes its checkpoint. */
export function buildIsMonitorRun(db: Queryable): RunCondition {
  return createConditionTag(db)`(
    runs.batch_id IS NOT NULL AND runs.retry_of IS NULL
      AND EXISTS (SELECT FROM monitor_checks WHERE monitor_checks.batch_id = runs.batch_id)
  )`;
}
