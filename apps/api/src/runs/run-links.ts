import type { Link } from '@mapmill/contracts';
import { upgradeResult } from '@mapmill/results';
import {
  hasLargeDetails,
  readLargeDetails,
  readLinkBatches,
  readLinkLines,
  readSummary,
  type Database,
  type StoredLinks,
} from '@mapmill/store';
import { StreamedArray, StreamedMembers } from '../http/json-stream.ts';
import type { RequestContext } from '../http/route.ts';
import type { Services } from '../services.ts';
import type { CompletedRun } from './read-run.ts';

const NEWLINE = 0x0a;
const COMMA = 0x2c;

function toStoredLinks({ run, epoch }: CompletedRun): StoredLinks {
  return { runId: run.id, epoch, total: run.result_data.total };
}

/** Reads the links in their stored format, NDJSON. */
export function readLinksAsNdjson(
  db: Database,
  stored: CompletedRun,
  from?: number,
  to?: number,
): AsyncGenerator<Buffer> {
  return readLinkLines(db, toStoredLinks(stored), from, to);
}

/** Streams the links as a JSON array. The stored bytes are copied without being parsed. */
export function streamLinkArray(...range: Parameters<typeof readLinksAsNdjson>): StreamedArray {
  return new StreamedArray(generateLinkChunks(...range));
}

export async function* iterateLinkBatches(
  db: Database,
  stored: CompletedRun,
  signal?: AbortSignal,
): AsyncGenerator<Link[]> {
  for await (const links of readLinkBatches(db, toStoredLinks(stored))) {
    signal?.throwIfAborted();
    yield links;
  }
}

/** Reads the run's result in the current schema. Iterating `batches` throws once `signal` aborts. */
export async function readMap(db: Database, stored: CompletedRun, signal: AbortSignal) {
  const summary = upgradeResult(await readSummary(db, stored), stored.run.config);
  return { ...summary, batches: iterateLinkBatches(db, stored, signal) };
}

/** Builds the response's `result_data` with all details and without links. */
export async function buildResultWithDetails(
  { db, downloads }: Services,
  context: RequestContext,
  stored: CompletedRun,
): Promise<object> {
  if (!hasLargeDetails(stored)) return stored.run.result_data;
  const members = await downloads.prepare(context, async () => [
    (await readLargeDetails(db, stored)).slice(1, -1),
  ]);
  return { ...stored.run.result_data, details: new StreamedMembers(members) };
}

/** Builds the response's `result_data` with all details and links. */
export async function buildFullResult(
  services: Services,
  context: RequestContext,
  stored: CompletedRun,
): Promise<object> {
  const { success, url } = stored.run.result_data;
  const links = streamLinkArray(services.db, stored);
  return { success, url, links, ...(await buildResultWithDetails(services, context, stored)) };
}

// JSON escapes newlines inside strings, so every newline byte separates two links.
async function* generateLinkChunks(
  ...range: Parameters<typeof readLinksAsNdjson>
): AsyncGenerator<Buffer> {
  for await (const lines of readLinksAsNdjson(...range)) {
    for (
      let index = lines.indexOf(NEWLINE);
      index !== -1;
      index = lines.indexOf(NEWLINE, index + 1)
    ) {
      lines[index] = COMMA;
    }
    yield lines.subarray(0, -1);
  }
}
