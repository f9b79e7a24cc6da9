// A backup is NDJSON under zstd: a header, then each table followed by its rows, then an end record.
import { createReadStream, createWriteStream } from 'node:fs';
import { pipeline as pipe } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { constants, createZstdCompress, createZstdDecompress } from 'node:zlib';
import * as z from 'zod';

export const FORMAT = 'mapmill-backup-1';

const NEWLINE = 0x0a;
const CHUNK_BYTES = 2 ** 20;
const HEADER_START = Buffer.from('{"type":"header"');

const recordSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('header'),
    format: z.string(),
    /** The mapmill version that wrote the file. */
    version: z.string(),
    /** The hash of the database's schema, which may be older than that version's. */
    schema: z.string().regex(/^[\da-f]+$/),
    createdAt: z.iso.datetime(),
  }),
  z.object({
    type: z.literal('table'),
    name: z.string(),
    columns: z.array(z.string()),
    /** The last number that each column's sequence has issued. */
    sequences: z.record(z.string(), z.string()),
  }),
  /** Values are in Postgres's text form, except bytes, which are in base64. */
  z.object({ type: z.literal('rows'), rows: z.array(z.array(z.string().nullable())) }),
  z.object({ type: z.literal('end'), rows: z.int() }),
]);

export type BackupRecord = z.infer<typeof recordSchema>;

export type BackupHeader = Extract<BackupRecord, { type: 'header' }>;

/**
 * The file is not a complete backup that this version can restore. Callers prefix the file name.
 */
export class BadBackupError extends Error {}

/** Creates `path` with mode 0600, and resolves after the file is flushed to disk. */
export function writeRecords(path: string, records: AsyncIterable<BackupRecord>): Promise<void> {
  async function* serializeRecords() {
    for await (const record of records) yield `${JSON.stringify(record)}\n`;
  }
  // zstd is ten times as fast as gzip here, and a backup blocks the embedded database.
  const params = { [constants.ZSTD_c_checksumFlag]: 1 };
  const zstd = createZstdCompress({ params, chunkSize: CHUNK_BYTES });
  const file = createWriteStream(path, { flags: 'wx', mode: 0o600, flush: true });
  return pipeline(serializeRecords, zstd, file);
}

/** Throws a `BadBackupError`, at the latest after the last record, if the file is incomplete. */
export async function* readRecords(path: string): AsyncGenerator<BackupRecord> {
  let lastRecord: BackupRecord | undefined;
  let rows = 0;
  try {
    for await (const line of readLines(path)) {
      lastRecord = recordSchema.parse(JSON.parse(line));
      if (lastRecord.type === 'rows') rows += lastRecord.rows.length;
      yield lastRecord;
    }
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (error instanceof BadBackupError || syscall) throw error;
    throw !lastRecord && code === 'ZSTD_error_prefix_unknown'
      ? createFormatError()
      : createCorruptionError();
  }
  if (lastRecord?.type !== 'end' || lastRecord.rows !== rows) throw createCorruptionError();
}

const createFormatError = () => new BadBackupError('is not a mapmill backup');

const createCorruptionError = () => new BadBackupError('is damaged or incomplete');

async function* readLines(path: string): AsyncGenerator<string> {
  const file = createReadStream(path, { highWaterMark: CHUNK_BYTES });
  const chunks: AsyncIterable<Buffer> = pipe(
    file,
    createZstdDecompress({ chunkSize: CHUNK_BYTES }),
    () => {},
  );
  let lineChunks: Buffer[] = [];
  let isFirst = true;
  for await (let chunk of chunks) {
    // Checked before buffering a line, because a file of another format may contain no newline.
    if (isFirst && !chunk.subarray(0, HEADER_START.length).equals(HEADER_START))
      throw createFormatError();
    isFirst = false;
    for (let end; (end = chunk.indexOf(NEWLINE)) >= 0; chunk = chunk.subarray(end + 1)) {
      yield Buffer.concat([...lineChunks, chunk.subarray(0, end)]).toString();
      lineChunks = [];
    }
    lineChunks.push(chunk);
  }
}
