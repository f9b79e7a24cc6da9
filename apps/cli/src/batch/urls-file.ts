import { closeSync, openSync, readSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import type { Link } from '@mapmill/contracts';
import { createSiteTable } from '@mapmill/results';
import type { BatchDirectory } from './directory.ts';
import type { SummaryRow } from './summary-rows.ts';

const READ_BYTES = 256 * 1024;
/** A result file has one link per line, and no other line has this prefix. */
const LINK_LINE = /^ {4}\{".*\}/gm;

/** Streams the links of all result files as one CSV table, without loading a complete file. */
export function* generateUrlsCsv(
  directory: BatchDirectory,
  rows: SummaryRow[],
  withPageColumns: boolean,
): Generator<string> {
  const table = createSiteTable(withPageColumns);
  const buffer = Buffer.allocUnsafe(READ_BYTES);
  yield table.header;
  for (const { site, key, file } of rows) {
    if (!key || !file) continue;
    for (const text of readLineChunks(directory.path(file), buffer)) {
      const lines = text.match(LINK_LINE) ?? [];
      yield table.lines(site, JSON.parse(`[${lines.join(',')}]`) as Link[]);
    }
  }
}

/** Yields the file's text in chunks that end at a line boundary. */
function* readLineChunks(path: string, buffer: Buffer): Generator<string> {
  const file = openSync(path, 'r');
  const decoder = new StringDecoder();
  let rest = '';
  try {
    for (let bytes = readSync(file, buffer); bytes > 0; bytes = readSync(file, buffer)) {
      const text = rest + decoder.write(buffer.subarray(0, bytes));
      const end = text.lastIndexOf('\n') + 1;
      rest = text.slice(end);
      yield text.slice(0, end);
    }
  } finally {
    closeSync(file);
  }
}
