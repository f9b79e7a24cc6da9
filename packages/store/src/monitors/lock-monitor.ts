import type { Transaction } from '../database/connect.ts';
import { TIME } from '../database/sql-types.ts';
import { restoreConfig } from '../runs/map-order.ts';

export type LockedMonitor = NonNullable<Awaited<ReturnType<typeof lockMonitor>>>;

/**
 * Locks a monitor and reads it with its secret header values. Every write to a monitor, its sites
 * or its feed acquires this lock, and does so before the workspace's lock.
 */
export async function lockMonitor(tx: Transaction, workspaceId: string, id: string) {
  // A separate statement locks, so that the next snapshot includes the previous owner's commit.
  const [locked] = await tx.query(
    tx.raw.sql`
      SELECT now() FROM monitors WHERE id = ${id}::uuid AND workspace_id = ${workspaceId}::uuid
      FOR NO KEY UPDATE`
      .returnsRow({ now: TIME })
      .build(),
  );
  if (!locked) return undefined;

  const { secretHeaders, ...row } = await tx.orm.public.Monitor.where({ id })
    .include('sites', (sites) =>
      sites.select('id', 'seed', 'url').orderBy((site) => site.position.asc()),
    )
    .firstOrThrow();
  return {
    ...row,
    config: restoreConfig(row.config, secretHeaders),
    schedule: { cron: row.cron, timezone: row.timezone },
    /** The database's time. */
    now: locked.now,
  };
}
