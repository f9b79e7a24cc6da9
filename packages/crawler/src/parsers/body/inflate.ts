import type { Transform } from 'node:stream';
import zlib, { type Zlib } from 'node:zlib';
import type { ByteReader } from './byte-reader.ts';

const MAX_GZIP_MEMBERS = 60_000;
const MAX_GZIP_NAME_BYTES = 4096;
const FLAG = { headerCrc: 2, extra: 4, name: 8, comment: 16 };

export const GZIP_MAGIC = Buffer.from([0x1f, 0x8b, 0x08]);

/** The output chunk size of a decompressor. Each chunk costs a thread pool round trip. */
export const CHUNK_BYTES = 128 * 1024;

/** Pipes `input` through `decompressor`. Bytes after the compressed data remain in `input`. */
export async function* inflate(
  input: ByteReader,
  decompressor: Transform & Zlib,
): AsyncGenerator<Buffer> {
  const writing = writeInput(input, decompressor).catch((error: Error) =>
    decompressor.destroy(error),
  );
  yield* decompressor as AsyncIterable<Buffer>;
  await writing;
}

async function writeInput(input: ByteReader, decompressor: Transform & Zlib): Promise<void> {
  let writtenBytes = 0;
  for (let chunk = await input.read(); chunk; chunk = await input.read()) {
    writtenBytes += chunk.length;
    await new Promise((resolve) => decompressor.write(chunk, resolve));
    const unusedBytes = writtenBytes - decompressor.bytesWritten;
    if (unusedBytes > 0) return input.unread(chunk.subarray(-unusedBytes));
  }
  decompressor.end();
}

/**
 * Decompresses every member of a gzip file, and throws after the last valid byte if it is corrupt.
 * The framing is parsed here because zlib's gunzip discards output when a cache appends a comment.
 */
export async function* gunzip(input: ByteReader): AsyncGenerator<Buffer> {
  for (let memberCount = 0; GZIP_MAGIC.equals(await input.peek(GZIP_MAGIC.length)); memberCount++) {
    if (memberCount === MAX_GZIP_MEMBERS)
      throw new Error(`gzip data has more than ${MAX_GZIP_MEMBERS} members`);
    await skipHeader(input);
    const options = { chunkSize: CHUNK_BYTES, finishFlush: zlib.constants.Z_SYNC_FLUSH };
    let checksum = 0;
    for await (const chunk of inflate(input, zlib.createInflateRaw(options))) {
      checksum = zlib.crc32(chunk, checksum);
      yield chunk;
    }
    const trailer = await input.take(8);
    if (trailer.length < 4) throw new Error('gzip trailer is missing');
    if (trailer.readUInt32LE() !== checksum) throw new ChecksumError('gzip CRC-32 mismatch');
  }
}

/** Unlike truncation, a checksum mismatch invalidates the bytes that were already yielded. */
export class ChecksumError extends Error {}

async function skipHeader(input: ByteReader): Promise<void> {
  const flags = (await input.take(10)).readUInt8(3);
  if (flags & FLAG.extra) await input.take((await input.take(2)).readUInt16LE());
  if (flags & FLAG.name) await skipString(input);
  if (flags & FLAG.comment) await skipString(input);
  if (flags & FLAG.headerCrc) await input.take(2);
}

async function skipString(input: ByteReader): Promise<void> {
  for (let length = 0; length < MAX_GZIP_NAME_BYTES; length++) {
    if (!(await input.take(1))[0]) return;
  }
  throw new Error(`gzip header string exceeds ${MAX_GZIP_NAME_BYTES} bytes`);
}
