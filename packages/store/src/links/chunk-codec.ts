import { promisify } from 'node:util';
import { constants, gunzip, gzip, gzipSync } from 'node:zlib';

/** The maximum number of links in a chunk. */
export const LINKS_PER_CHUNK = 2000;

/** Below this length, synchronous compression is faster than a call to the thread pool. */
const SMALL_TEXT_LENGTH = 16 * 1024;

/** Consecutive items of a list, as they are stored: gzipped NDJSON. */
export interface LinkChunk {
  firstIndex: number;
  count: number;
  data: Buffer;
}

export function encodeChunk(firstIndex: number, items: readonly object[]): Promise<LinkChunk> {
  return encodeLines(
    firstIndex,
    items.map((item) => JSON.stringify(item)),
  );
}

// `chunkSize` fits the entire output, so that each call uses the thread pool once.

/** Like `encodeChunk`, for items that are JSON text already. */
export async function encodeLines(
  firstIndex: number,
  lines: readonly string[],
): Promise<LinkChunk> {
  const text = lines.length > 0 ? `${lines.join('\n')}\n` : '';
  const chunkSize = (text.length >> 2) + constants.Z_MIN_CHUNK;
  const options = { level: constants.Z_BEST_SPEED, chunkSize };
  const isSmall = text.length < SMALL_TEXT_LENGTH;
  const data = isSmall ? gzipSync(text, options) : await promisify(gzip)(text, options);
  return { firstIndex, count: lines.length, data };
}

/** A chunk's items as NDJSON. */
export function decodeChunk({ data }: Pick<LinkChunk, 'data'>): Promise<Buffer> {
  const unpackedBytes = data.readUInt32LE(data.length - 4);
  return promisify(gunzip)(data, { chunkSize: unpackedBytes + constants.Z_MIN_CHUNK });
}

/** Parses complete NDJSON lines. */
export function parseLines<Item>(lines: Buffer): Item[] {
  // JSON escapes newlines inside strings, so every remaining newline separates two items.
  return JSON.parse(`[${lines.toString().slice(0, -1).replaceAll('\n', ',')}]`) as Item[];
}
