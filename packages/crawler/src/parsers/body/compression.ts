import zlib from 'node:zlib';
import type { ByteReader } from './byte-reader.ts';
import { CHUNK_BYTES, GZIP_MAGIC, gunzip, inflate } from './inflate.ts';

const ZSTD_MAGIC = Buffer.from([0x28, 0xb5, 0x2f, 0xfd]);
/** The 8 MB limit of RFC 9659. By default, a response could require a 128 MB window. */
const MAX_ZSTD_WINDOW_BITS = 23;
const LOOK_AHEAD_BYTES = 16;
const PLAIN_TEXT = /^(?:\xef\xbb\xbf)?[\t\n\r -~]*$/;
/** A byte order mark or whitespace that a script prints before its gzip data. */
const LEADING_WHITESPACE = /^(?:\xef\xbb\xbf)?[\t\n\r ]*/;

/**
 * Decompresses the outermost layer of `input`, or returns undefined if it is not compressed. The
 * format is detected by signature. `codings` (from Content-Encoding) identifies formats without
 * one.
 */
export async function unwrap(
  input: ByteReader,
  codings: string[],
): Promise<AsyncGenerator<Buffer> | undefined> {
  const head = await input.peek(LOOK_AHEAD_BYTES);
  const headText = head.toString('latin1');
  const coding = codings.pop();
  const options = { chunkSize: CHUNK_BYTES };

  const prefixLength = LEADING_WHITESPACE.exec(headText)?.[0].length ?? 0;
  if (head.indexOf(GZIP_MAGIC) === prefixLength) {
    await input.take(prefixLength);
    return gunzip(input);
  }
  if (head.indexOf(ZSTD_MAGIC) === 0) {
    const params = { [zlib.constants.ZSTD_d_windowLogMax]: MAX_ZSTD_WINDOW_BITS };
    return inflate(input, zlib.createZstdDecompress({ ...options, params }));
  }
  if (PLAIN_TEXT.test(headText)) return undefined;
  if (coding === 'br') return inflate(input, zlib.createBrotliDecompress(options));

  const hasZlibHeader = head[0] === 0x78 && head.length > 1 && head.readUInt16BE() % 31 === 0;
  if (hasZlibHeader) return inflate(input, zlib.createInflate(options));
  return coding === 'deflate' ? inflate(input, zlib.createInflateRaw(options)) : undefined;
}
