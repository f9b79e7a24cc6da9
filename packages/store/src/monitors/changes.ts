import {
  CHANGE_RETENTION_DAYS,
  createValidationError,
  DEFAULT_CHANGES_PAGE,
  MapmillError,
  type ChangesPage,
  type ChangesQuery,
  type MonitorChange,
} from '@mapmill/contracts';
import type { Database, Transaction } from '../database/connect.ts';
import { decodeChunk, encodeChunk, parseLines } from '../links/chunk-codec.ts';
import { queryChecks } from './checks.ts';
import { parseCursor, toCursor } from './cursor.ts';
import { parseSiteUrl } from './site-urls.ts';

const CHANGES_PER_CHUNK = 2000;

/** A stored change. The site and the timestamp are columns of its chunk. */
export type StoredChange = Pick<MonitorChange, 'url' | 'kind' | 'reason' | 'moved_to'>;

/** Encodes `changes` as chunks indexed from 0, with base64 data. */
export async function encodeChanges(changes: readonly StoredChange[]) {
  const chunks = [];
  for (let start = 0; start < changes.length; start += CHANGES_PER_CHUNK) {
    const chunk = await encodeChunk(start, changes.slice(start, start + CHANGES_PER_CHUNK));
    chunks.push({ ...chunk, data: chunk.data.toString('base64') });
  }
  return chunks;
}

/** The feed indexes `from` (inclusive) to `to` (exclusive). */
interface IndexRange {
  from: number;
  to: number;
}

/** One page of a monitor's feed. Undefined if the workspace has no such monitor. */
export async function readChanges(
  db: Database,
  workspaceId: string,
  monitorId: string,
  query: ChangesQuery,
): Promise<ChangesPage | undefined> {
  // One snapshot, so that retention cannot delete chunks between the queries.
  const page = await db.transaction(
    async (tx) => {
      const range = await findRequestedRange(tx, workspaceId, monitorId, query);
      return range && selectPage(tx, monitorId, range, query);
    },
    { isolationLevel: 'RepeatableRead' },
  );
  if (!page) return undefined;

  const { chunks, from, to, hasMore } = page;
  const changes: MonitorChange[] = [];
  for (const { firstIndex, site, createdAt, data } of chunks) {
    const stored = parseLines<StoredChange>(await decodeChunk({ data: Buffer.from(data) }));
    const requested = stored.slice(Math.max(0, from - firstIndex), to - firstIndex);
    changes.push(...requested.map((change) => ({ site, ...change, at: createdAt.toISOString() })));
  }
  return query.order === 'newest'
    ? { changes: changes.reverse(), next: toCursor(monitorId, from), has_more: hasMore }
    : { changes, next: toCursor(monitorId, to), has_more: hasMore };
}

/** The retained indexes that `after` and `check_id` select. */
async function findRequestedRange(
  tx: Transaction,
  workspaceId: string,
  monitorId: string,
  { after, order, check_id: checkId }: ChangesQuery,
): Promise<IndexRange | undefined> {
  const monitor = await tx.orm.public.Monitor.where({ id: monitorId, workspaceId })
    .select('changeCount')
    .include('changeChunks', (chunks) => chunks.min('firstIndex'))
    .first();
  if (!monitor) return undefined;

  const end = monitor.changeCount;
  const oldest = Math.min(monitor.changeChunks ?? end, end);
  const { from, to } = checkId
    ? await findCheckRange(tx, monitorId, checkId, end)
    : { from: after && order !== 'newest' ? 0 : oldest, to: end };
  const range = { from, to };
  if (after) {
    const cursor = parseCursor(monitorId, after, end);
    if (order === 'newest') range.to = Math.min(to, cursor);
    else range.from = Math.max(from, cursor);
  }
  if (range.from < Math.min(oldest, range.to)) throw createCursorExpiredError(monitorId);
  // An empty range is located at the cursor, so that `next` never moves against the order.
  if (range.from <= range.to) return range;
  const cursor = order === 'newest' ? range.to : range.from;
  return { from: cursor, to: cursor };
}

/** A monitor has one active check at most, so the changes of a check are consecutive. */
async function findCheckRange(
  tx: Transaction,
  monitorId: string,
  checkId: string,
  end: number,
): Promise<IndexRange> {
  const checks = queryChecks(tx, monitorId).select('number', 'firstChange');
  const check = await checks.where({ id: checkId }).first();
  if (!check) {
    const message = `is not a retained check of monitor ${monitorId}`;
    throw createValidationError([{ field: 'check_id', message }]);
  }
  const next = await checks.where({ number: check.number + 1 }).first();
  return { from: check.firstChange, to: next?.firstChange ?? end };
}

/** Narrows `range` to its first `limit` matching changes in `order`, and reads their chunks. */
async function selectPage(
  tx: Transaction,
  monitorId: string,
  range: IndexRange,
  { site, order, limit = DEFAULT_CHANGES_PAGE }: ChangesQuery,
) {
  const feed = tx.orm.public.ChangeChunk.where({ monitorId });
  const matching = site ? feed.where({ site: await resolveSite(tx, monitorId, site) }) : feed;
  const queryOverlapping = async ({ from, to }: IndexRange) => {
    const first = await feed
      .where((chunk) => chunk.firstIndex.lte(from))
      .orderBy((chunk) => chunk.firstIndex.desc())
      .select('firstIndex')
      .first();
    return matching
      .where((chunk) => chunk.firstIndex.gte(first?.firstIndex ?? from))
      .where((chunk) => chunk.firstIndex.lt(to));
  };
  if (range.from === range.to) return { ...range, hasMore: false, chunks: [] };

  const candidates = await (
    await queryOverlapping(range)
  )
    .select('firstIndex', 'count')
    .orderBy((chunk) => (order === 'newest' ? chunk.firstIndex.desc() : chunk.firstIndex.asc()))
    .limit(limit + 1)
    .all();
  const page = { ...range, hasMore: false };
  let remaining = limit;
  for (const { firstIndex, count } of candidates) {
    const from = Math.max(range.from, firstIndex);
    const to = Math.min(range.to, firstIndex + count);
    if (to - from > remaining) {
      if (order === 'newest') page.from = to - remaining;
      else page.to = from + remaining;
      page.hasMore = true;
      break;
    }
    remaining -= to - from;
  }
  const chunks = await (
    await queryOverlapping(page)
  )
    .orderBy((chunk) => chunk.firstIndex.asc())
    .all();
  return { ...page, chunks };
}

/** Returns the stored URL of a site that is monitored, or that has changes in the feed. */
async function resolveSite(tx: Transaction, monitorId: string, site: string): Promise<string> {
  const { MonitorSite, ChangeChunk } = tx.orm.public;
  const url = parseSiteUrl(site);
  const match =
    (await MonitorSite.where({ monitorId, url }).select('id').first()) ??
    (await ChangeChunk.where({ monitorId, site: url }).select('firstIndex').first());
  if (match) return url;
  const message = `must be a site of monitor ${monitorId}, which ${url} is not`;
  throw createValidationError([{ field: 'site', message }]);
}

function createCursorExpiredError(monitorId: string): MapmillError {
  return new MapmillError(
    'CURSOR_EXPIRED',
    `Changes are retained for ${CHANGE_RETENTION_DAYS} days, and some of the requested ones have been deleted. ` +
      `Start again from GET /api/v1/monitors/${monitorId}/links.`,
  );
}

export async function deleteOldChanges(db: Database): Promise<void> {
  await db.execute(
    db.raw.sql`
      DELETE FROM change_chunks
      WHERE created_at < now() - ${CHANGE_RETENTION_DAYS}::int * interval '24 hours'`
      .affectedCount()
      .build(),
  );
}
