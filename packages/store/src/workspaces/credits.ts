import {
  createValidationError,
  type Credits,
  type LedgerEntry,
  type PageQuery,
} from '@mapmill/contracts';
import type { Database, Transaction } from '../database/connect.ts';
import { BIGINT, BOOLEAN, INT, nullable, TEXT, TIME, UUID } from '../database/sql-types.ts';

const USAGE_DAYS = 30;

export function toMillis(credits: number): number {
  return Math.round(credits * 1000);
}

export function toCredits(millis: number): number {
  return millis / 1000;
}

/** Adds `credits`, which may be negative, enables metering, and returns the new balance. */
export function grantCredits(
  db: Database,
  workspaceId: string,
  credits: number,
  note: string | undefined,
): Promise<number> {
  return db.transaction(async (tx) => {
    const workspace = tx.orm.public.Workspace.where({ id: workspaceId });
    const before = await workspace.forNoKeyUpdate().firstOrThrow();
    const amountMillis = toMillis(credits);
    const balanceMillis = before.balanceMillis + amountMillis;
    if (balanceMillis < 0) {
      const message = `The balance is ${toCredits(before.balanceMillis)}, and cannot go below 0.`;
      throw createValidationError([{ field: '', message }]);
    }
    await workspace.updateAndCount({ metered: true, balanceMillis });
    await tx.orm.public.LedgerEntry.create({
      workspaceId,
      kind: 'grant',
      amountMillis,
      metered: true,
      note: note ?? null,
    });
    return toCredits(balanceMillis);
  });
}

/** Reads the balance, the usage and a page of the ledger from one snapshot. */
export function readCredits(
  db: Database,
  workspaceId: string,
  { page, limit }: PageQuery,
): Promise<Credits> {
  return db.transaction(
    async (tx) => {
      const workspace = await tx.orm.public.Workspace.firstOrThrow({ id: workspaceId });
      const ledger = tx.orm.public.LedgerEntry.where({ workspaceId, metered: true });
      const { total } = await ledger.aggregate((entries) => ({ total: entries.count() }));
      const entries = await readEntries(tx, workspaceId, { page, limit });
      const usage = await tx.query(
        tx.raw.sql`
          SELECT (created_at AT TIME ZONE 'UTC')::date::text AS date, count(*)::int AS runs,
            -sum(amount_millis)::bigint AS millis
          FROM ledger AS charge
          WHERE workspace_id = ${workspaceId}::uuid AND kind = 'charge'
            AND created_at >= date_trunc('day', now(), 'UTC') - ${USAGE_DAYS - 1}::int * interval '24 hours'
            AND NOT EXISTS (SELECT FROM ledger WHERE run_id = charge.run_id AND kind = 'refund')
          GROUP BY 1 ORDER BY 1`
          .returnsRow({ date: TEXT, runs: INT, millis: BIGINT })
          .build(),
      );
      return {
        balance: workspace.metered ? toCredits(workspace.balanceMillis) : null,
        usage: usage.map(({ date, runs, millis }) => ({ date, runs, credits: toCredits(millis) })),
        entries,
        page,
        limit,
        total,
      };
    },
    { isolationLevel: 'RepeatableRead' },
  );
}

/** One page of the metered ledger, newest first. A refund has the monitor of its charge. */
async function readEntries(
  tx: Transaction,
  workspaceId: string,
  { page, limit }: PageQuery,
): Promise<LedgerEntry[]> {
  const rows = await tx.query(
    tx.raw.sql`
      SELECT entry.kind, entry.amount_millis AS millis, entry.run_id AS "runId", entry.url, entry.note,
        entry.created_at AS "createdAt", charge.monitor_id AS "monitorId",
        charge.monitor_name AS "monitorName",
        EXISTS (SELECT FROM runs WHERE id = entry.run_id) AS "hasRun",
        EXISTS (SELECT FROM monitors WHERE id = charge.monitor_id) AS "hasMonitor"
      FROM (
        SELECT * FROM ledger WHERE workspace_id = ${workspaceId}::uuid AND metered
        ORDER BY id DESC OFFSET ${page - 1}::int * ${limit}::bigint LIMIT ${limit}::int
      ) AS entry
      LEFT JOIN ledger AS charge ON charge.run_id = entry.run_id AND charge.kind = 'charge'
      ORDER BY entry.id DESC`
      .returnsRow({
        kind: TEXT,
        millis: BIGINT,
        runId: nullable(UUID),
        url: nullable(TEXT),
        note: nullable(TEXT),
        createdAt: TIME,
        monitorId: nullable(UUID),
        monitorName: nullable(TEXT),
        hasRun: BOOLEAN,
        hasMonitor: BOOLEAN,
      })
      .build(),
  );
  return rows.map((row) => ({
    kind: row.kind as LedgerEntry['kind'],
    amount: toCredits(row.millis),
    run_id: row.runId,
    url: row.url,
    run_deleted: row.runId !== null && !row.hasRun,
    monitor: row.monitorId
      ? { id: row.monitorId, name: row.monitorName ?? '', deleted: !row.hasMonitor }
      : null,
    note: row.note,
    created_at: row.createdAt.toISOString(),
  }));
}
