import { createReadStream } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { getEncoding } from 'encoding-sniffer/sniffer';
import { UsageError } from './failure.ts';

const BOM_BYTES = 3;

/** Reads a file as UTF-8, or as UTF-16 if it has a byte order mark. The path `-` is stdin. */
export async function readTextFile(path: string, maxBytes: number): Promise<string> {
  return decodeText(await readBytes(path, maxBytes), path);
}

export function decodeText(bytes: Buffer, path: string): string {
  const encoding = getEncoding(bytes, { defaultEncoding: 'utf-8', maxBytes: BOM_BYTES });
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    if (!text.includes('\0')) return text;
  } catch {
    // Reported below: guessing a code page could silently corrupt the text.
  }
  throw new UsageError(`${path} is not UTF-8 text. Save it as UTF-8.`);
}

export async function readBytes(path: string, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  try {
    const source: AsyncIterable<Buffer> = path === '-' ? process.stdin : createReadStream(path);
    for await (const chunk of source) {
      length += chunk.length;
      if (length > maxBytes) break;
      chunks.push(chunk);
    }
  } catch (error) {
    const { errno = 0, message } = error as NodeJS.ErrnoException;
    throw new UsageError(`Cannot read ${path}: ${getSystemErrorMap().get(errno)?.[1] ?? message}.`);
  }
  if (length > maxBytes)
    throw new UsageError(`${path} exceeds the size limit of ${maxBytes / 2 ** 20} MiB.`);
  return Buffer.concat(chunks);
}
