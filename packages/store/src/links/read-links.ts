import { MapmillError, type Link } from '@mapmill/contracts';
import type { Database } from '../database/connect.ts';
import { BOOLEAN, TEXT } from '../database/sql-types.ts';
import { decodeChunk, LINKS_PER_CHUNK, parseLines, type LinkChunk } from './chunk-codec.ts';

const CHUNKS_PER_QUERY = 4;
const LINKS_PER_GROUP = 8000;
const RUNS_PER_GROUP = 200;
const NEWLINE = 0x0a;

/** Identifies the links of a completed run. */
export interface StoredLinks {
  runId: string;
  epoch: number;
  total: number;
}

/**
 * Yields links `from` (inclusive) to `to` (exclusive) as buffers of complete NDJSON lines. No
 * connection is reserved between buffers. Throws `RUN_NOT_FOUND` if the run is deleted meanwhile.
 */
export async function* readLinkLines(
  db: Database,
  links: StoredLinks,
  from = 0,
  to = links.total,
): AsyncGenerator<Buffer> {
  const end = Math.min(to, links.total);
  let prefetch = from < end ? readLineBuffers(db, links, from, end) : undefined;
  while (prefetch) {
    const { buffers, next }: LineBuffers = await prefetch;
    // Prefetches the next chunks. A consumer that stops early never awaits them.
    prefetch = next < end ? readLineBuffers(db, links, next, end) : undefined;
    prefetch?.catch(() => {});
    yield* buffers;
  }
}

/** All the links, a chunk at a time. */
export async function* readLinkBatches(db: Database, links: StoredLinks): AsyncGenerator<Link[]> {
  for await (const lines of readLinkLines(db, links)) yield parseLines<Link>(lines);
}

/** The links of many runs as NDJSON, in the order given. Small runs share a query. */
export async function* readLinkLinesOfRuns<Run extends StoredLinks>(
  db: Database,
  runs: readonly Run[],
): AsyncGenerator<[run: Run, lines: Buffer]> {
  for (const group of groupSmallRuns(runs)) {
    const ids = group.filter(({ total }) => total <= LINKS_PER_GROUP).map(({ runId }) => runId);
    const query = selectChunks(db).where((chunk, fns) => fns.in(chunk.run_id, ids));
    const chunks = await Promise.all(
      (await db.query(query.build())).map(async (row) => {
        return { ...row, lines: await decodeChunk(toChunk(row)) };
      }),
    );
    const chunksByRun = Map.groupBy(chunks, (chunk) => `${chunk.run_id}:${chunk.epoch}`);

    for (const run of group) {
      // A run's chunks are deleted atomically, so the query returned all of them or none.
      const prefetched = chunksByRun.get(`${run.runId}:${run.epoch}`)?.map(({ lines }) => lines);
      for await (const lines of prefetched ?? readLinkLines(db, run)) yield [run, lines];
    }
  }
}

function* groupSmallRuns<Run extends StoredLinks>(runs: readonly Run[]): Generator<Run[]> {
  let group: Run[] = [];
  let links = 0;
  for (const run of runs) {
    if (
      group.length > 0 &&
      (links + run.total > LINKS_PER_GROUP || group.length === RUNS_PER_GROUP)
    ) {
      yield group;
      group = [];
      links = 0;
    }
    group.push(run);
    links += run.total;
  }
  if (group.length > 0) yield group;
}

interface LineBuffers {
  buffers: Buffer[];
  /** The index of the first link after `buffers`. */
  next: number;
}

async function readLineBuffers(
  db: Database,
  links: StoredLinks,
  from: number,
  to: number,
): Promise<LineBuffers> {
  const buffers: Promise<Buffer>[] = [];
  let next = from;
  for (const chunk of await readChunks(db, links, from, to)) {
    if (chunk.firstIndex > next || chunk.firstIndex + chunk.count <= next) break;
    const last = Math.min(to, chunk.firstIndex + chunk.count);
    buffers.push(sliceChunk(chunk, next - chunk.firstIndex, last - chunk.firstIndex));
    next = last;
  }
  if (next > from) return { buffers: await Promise.all(buffers), next };
  throw new MapmillError('RUN_NOT_FOUND', `Run ${links.runId} was deleted while it was read.`);
}

async function sliceChunk(chunk: LinkChunk, fromLine: number, toLine: number): Promise<Buffer> {
  const lines = await decodeChunk(chunk);
  const start = skipLines(lines, 0, fromLine);
  const end = toLine === chunk.count ? lines.length : skipLines(lines, start, toLine - fromLine);
  return lines.subarray(start, end);
}

async function readChunks(
  db: Database,
  { runId, epoch }: StoredLinks,
  from: number,
  to: number,
): Promise<LinkChunk[]> {
  const runChunks = selectChunks(db).where((chunk, fns) =>
    fns.and(fns.eq(chunk.run_id, runId), fns.eq(chunk.epoch, epoch)),
  );
  const query = runChunks
    .where((chunk, fns) =>
      fns.and(fns.gt(chunk.first_index, from - LINKS_PER_CHUNK), fns.lt(chunk.first_index, to)),
    )
    .where((chunk, fns) =>
      fns.raw`${chunk.first_index} + ${chunk.count} > ${from}::int`.returns(BOOLEAN),
    )
    .limit(CHUNKS_PER_QUERY);
  return (await db.query(query.build())).map(toChunk);
}

// Selects base64 because bytea is sent as hex, which is longer and which Prisma validates slowly.
function selectChunks(db: Database) {
  return db.sql.public.link_chunks
    .select('run_id', 'epoch', 'first_index', 'count')
    .select('base64', (chunk, fns) => fns.raw`encode(${chunk.data}, 'base64')`.returns(TEXT))
    .orderBy('first_index');
}

function toChunk(row: { first_index: number; count: number; base64: string }): LinkChunk {
  return { firstIndex: row.first_index, count: row.count, data: Buffer.from(row.base64, 'base64') };
}

function skipLines(lines: Buffer, offset: number, count: number): number {
  let position = offset;
  for (let line = 0; line < count; line += 1) position = lines.indexOf(NEWLINE, position) + 1;
  return position;
}
