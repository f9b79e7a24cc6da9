import { constants, crc32, zstdCompressSync, zstdDecompressSync } from 'node:zlib';

/*
 * A chunk is SIGNATURE, the length and the CRC-32 of its payload, and the payload: the length of the
 * index, the index (JSON), and the blocks. The index and each block are separate zstd frames.
 * Increment the last byte of SIGNATURE when the layout or the meaning of a stored value changes.
 */
const SIGNATURE = Buffer.from('mapmill\x01', 'latin1');
const HEADER_BYTES = SIGNATURE.length + 8;
const INDEX_LENGTH_BYTES = 4;

/** The uncompressed size at which a block is closed. Reading one entry decompresses its block. */
export const BLOCK_BYTES = 128 * 1024;

/** A key, the position of its value in a block, and the range of blocks with its body. */
export type IndexRow = [
  key: string,
  block: number,
  start: number,
  end: number,
  bodyStart?: number,
  bodyEnd?: number,
];

export interface Chunk {
  /** Identifies the options that affect what a download returns. */
  variant: string;
  /** The version of mapmill that wrote the chunk. */
  release: string;
  rows: IndexRow[];
  blocks: Buffer[];
}

type ChunkIndex = Omit<Chunk, 'blocks'> & { blockLengths: number[] };

export function compressBlock(data: Buffer): Buffer {
  const frame = zstdCompressSync(data, {
    pledgedSrcSize: data.length,
    params: { [constants.ZSTD_c_compressionLevel]: 1 },
  });
  // The copy releases the rest of zlib's output buffer.
  return Buffer.from(frame);
}

export function decompressBlock(block: Buffer): Buffer {
  return zstdDecompressSync(block, { chunkSize: 2 * BLOCK_BYTES });
}

export function encodeChunk({ blocks, ...fields }: Chunk): Buffer {
  const index: ChunkIndex = { ...fields, blockLengths: blocks.map(({ length }) => length) };
  const indexBlock = compressBlock(Buffer.from(JSON.stringify(index)));
  const head = Buffer.alloc(HEADER_BYTES + INDEX_LENGTH_BYTES);
  const chunk = Buffer.concat([head, indexBlock, ...blocks]);
  SIGNATURE.copy(chunk);
  chunk.writeUInt32BE(indexBlock.length, HEADER_BYTES);
  chunk.writeUInt32BE(chunk.length - HEADER_BYTES, SIGNATURE.length);
  chunk.writeUInt32BE(crc32(chunk.subarray(HEADER_BYTES)), SIGNATURE.length + 4);
  return chunk;
}

/** Yields the chunks concatenated in `data`, except truncated, corrupt and unknown ones. */
export function* splitChunks(data: Uint8Array): Generator<Buffer, void> {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  for (let offset = 0; ;) {
    const start = bytes.indexOf(SIGNATURE, offset);
    if (start < 0 || start + HEADER_BYTES > bytes.length) return;
    const end = start + HEADER_BYTES + bytes.readUInt32BE(start + SIGNATURE.length);
    const payload = bytes.subarray(start + HEADER_BYTES, end);
    const isValid =
      end <= bytes.length &&
      payload.length > INDEX_LENGTH_BYTES &&
      crc32(payload) === bytes.readUInt32BE(start + SIGNATURE.length + 4);
    if (isValid) yield bytes.subarray(start, end);
    offset = isValid ? end : start + 1;
  }
}

/** `chunk` comes from `splitChunks`. */
export function decodeChunk(chunk: Buffer): Chunk {
  const payload = chunk.subarray(HEADER_BYTES);
  let offset = INDEX_LENGTH_BYTES;
  const takeBlock = (length: number): Buffer => payload.subarray(offset, (offset += length));
  const json = decompressBlock(takeBlock(payload.readUInt32BE(0))).toString();
  const { blockLengths, ...fields } = JSON.parse(json) as ChunkIndex;
  return { ...fields, blocks: blockLengths.map(takeBlock) };
}
