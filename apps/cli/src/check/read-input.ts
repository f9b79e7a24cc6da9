import { parseSitemapLocs } from '@mapmill/crawler';
import { MAX_LIST_BYTES, type Site, type SkippedRow } from '@mapmill/site-list';
import { parseListBytes } from '../batch/read-list.ts';
import { MAX_MAP_BYTES, parseSavedMapFile } from '../diff/saved-map.ts';
import { UsageError } from '../failure.ts';
import { decodeText, readBytes } from '../text-file.ts';

const SNIFF_BYTES = 1024;
const GZIP_SIGNATURE = Buffer.from([0x1f, 0x8b]);
/** `<https://example.com>` is a line of a list. */
const XML_START = /^<(?:[?!]|[a-z][\w:-]*[\s>])/i;
/** `[Name](https://example.com)` is a line of a list. */
const JSON_START = /^(?:\{|\[\s*(?:["{\]]|$))/;

export interface InputRow {
  /** The row number in a list or table, as a spreadsheet shows it. Otherwise the entry's number. */
  row: number;
  url: string;
  /** Set if the row is not a URL. It is then not requested. */
  error?: string;
}

export interface CheckInput {
  rows: InputRow[];
  /** Whether the user chose the hosts. A sitemap's hosts were chosen by its site. */
  trustsHosts: boolean;
}

/** Reads a list, table, sitemap or saved map. The path `-` is standard input. */
export async function readInput(path: string, column: string | undefined): Promise<CheckInput> {
  const name = path === '-' ? 'Standard input' : path;
  const bytes = await readBytes(path, MAX_MAP_BYTES);
  // Without byte order marks and NULs, the start is the same in UTF-8 and UTF-16.
  const start = bytes
    .toString('latin1', 0, SNIFF_BYTES)
    .replace(/[^\n -~]/g, '')
    .trimStart();
  const isSitemap = XML_START.test(start) || bytes.subarray(0, 2).equals(GZIP_SIGNATURE);
  if (!isSitemap && !JSON_START.test(start)) {
    if (bytes.length > MAX_LIST_BYTES) {
      throw new UsageError(
        `${name} exceeds the size limit of ${MAX_LIST_BYTES / 2 ** 20} MiB for a list.`,
      );
    }
    const { entries, sites } = parseListBytes(bytes, path, column);
    const withCredentials = sites.find((site) => site.typed !== site.typedWithCredentials);
    if (withCredentials) {
      process.stderr.write(
        `warning: Row ${withCredentials.row} has credentials, which are not sent. Use --basic-auth.\n`,
      );
    }
    return { rows: entries.flatMap(toInputRows), trustsHosts: true };
  }

  if (column !== undefined) throw new UsageError(`--column needs a table, and ${name} is not one.`);
  const urls = isSitemap
    ? await parseSitemapLocs(bytes, name)
    : parseSavedMapFile(decodeText(bytes, name), name).links.map(({ url }) => url);
  if (urls.length === 0) throw new UsageError(`${name} has no URLs.`);
  return { rows: urls.map((url, index) => ({ row: index + 1, url })), trustsHosts: !isSitemap };
}

function toInputRows(entry: Site | SkippedRow): InputRow[] {
  const { row } = entry;
  if (entry.kind === 'site' || entry.kind === 'duplicate') return [{ row, url: entry.typed }];
  return entry.kind === 'invalid' ? [{ row, url: entry.text, error: `it ${entry.reason}` }] : [];
}
