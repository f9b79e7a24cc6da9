import type { Database } from './connect.ts';
import { nullable, TEXT, toNullableText, UUID } from './sql-types.ts';

export interface WorkerStatus {
  id: string;
  /** The worker's current queue error, if any. */
  queueError: string | undefined;
}

/** Records that a worker is running, for `ttlMs` on the database's clock. */
export async function reportWorker(
  db: Database,
  { id, queueError }: WorkerStatus,
  ttlMs: number,
): Promise<void> {
  await db.execute(
    db.raw.sql`
      INSERT INTO workers (id, queue_error, expires_at)
      VALUES (${id}::uuid, ${toNullableText(queueError)}, now() + ${ttlMs}::int * interval '1 ms')
      ON CONFLICT (id) DO UPDATE
      SET queue_error = excluded.queue_error, expires_at = excluded.expires_at`
      .affectedCount()
      .build(),
  );
}

/** Deletes the worker `id` and all expired workers. */
export async function removeWorker(db: Database, id: string): Promise<void> {
  await db.execute(
    db.raw.sql`DELETE FROM workers WHERE id = ${id}::uuid OR expires_at < now()`
      .affectedCount()
      .build(),
  );
}

export async function listLiveWorkers(db: Database): Promise<WorkerStatus[]> {
  const rows = await db.query(
    db.raw.sql`SELECT id, queue_error FROM workers WHERE expires_at > now()`
      .returnsRow({ id: UUID, queue_error: nullable(TEXT) })
      .build(),
  );
  return rows.map((row) => ({ id: row.id, queueError: row.queue_error ?? undefined }));
}
