import type { Link } from '@mapmill/contracts';
import { stringify } from 'csv-stringify/sync';

/** A format with one line for each link, which can be written in batches. */
export interface LineFormat {
  header: string;
  lines: (links: readonly Link[]) => string;
}

/** Consumers read columns by index, so new columns must be appended. */
export const CSV_COLUMNS = [
  'url',
  'source',
  'title',
  'lastmod',
  'changefreq',
  'priority',
  'lang',
  'depth',
  'found_on',
  'status_code',
  'error',
  'redirects_to',
  'content_type',
  'description',
  'canonical',
  'noindex',
  'fingerprint',
  'final_status_code',
  'redirect_chain',
  'soft_404',
  'blocked',
] as const satisfies (keyof Link)[];

// JSON.stringify escapes only C0 control characters. Terminals also interpret these.
const UNESCAPED_JSON_CONTROLS = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g;
const CONTROLS = /[\p{Cc}\u2028-\u202e\u2066-\u2069]+/gu;
/** Printable ASCII that starts with a letter or digit, and has no space, quote or comma. */
const PLAIN_CELL = /^[a-z\d][!#-+\--~]*$/i;

/** Serializes `value` as JSON with every terminal control character escaped. */
export function formatPrintableJson(value: unknown, indent?: number): string {
  return escapeControls(JSON.stringify(value, undefined, indent));
}

/** Serializes `rows` as CSV, escaping formulas and replacing control characters. */
export function formatCsvRows(rows: unknown[][], rowEnd = '\n'): string {
  // Fast path: most rows need no escaping, and `join` is five times as fast as `stringify`.
  if (rows.every((row) => row.every(isPlain)))
    return rows.map((row) => row.join(',') + rowEnd).join('');
  return stringify(rows, {
    record_delimiter: rowEnd,
    escape_formulas: true,
    // Trim first: a spreadsheet that trims cells would evaluate a formula after a leading space.
    cast: { string: (cell) => cell.replace(CONTROLS, ' ').trim(), boolean: String },
  });
}

export const LINE_FORMATS = {
  txt: {
    header: '',
    lines: (links) => links.map((link) => `${link.url}\n`).join(''),
  },
  ndjson: {
    header: '',
    lines: (links) => escapeControls(links.map((link) => `${JSON.stringify(link)}\n`).join('')),
  },
  csv: {
    header: `${CSV_COLUMNS.join(',')}\n`,
    lines: formatCsvLines,
  },
} satisfies Record<string, LineFormat>;

/** Omits trailing empty columns from serialization, which halves the time for most maps. */
function formatCsvLines(links: readonly Link[]): string {
  const fields = new Set<string>();
  for (const link of links) for (const field in link) fields.add(field);
  const usedColumns = CSV_COLUMNS.slice(
    0,
    CSV_COLUMNS.findLastIndex((column) => fields.has(column)) + 1,
  );
  const rows = links.map((link) => usedColumns.map((column) => getCsvValue(link, column)));
  return formatCsvRows(rows, `${','.repeat(CSV_COLUMNS.length - usedColumns.length)}\n`);
}

/** A `redirect_chain` is written as "301 https://example.com/a 302 https://example.com/b". */
export function getCsvValue(link: Link, column: keyof Link): string | number | boolean | undefined {
  if (column !== 'redirect_chain') return link[column];
  return link.redirect_chain?.map(({ url, status_code }) => `${status_code} ${url}`).join(' ');
}

function isPlain(cell: unknown): boolean {
  if (typeof cell === 'string') return PLAIN_CELL.test(cell);
  return cell === undefined || (typeof cell === 'number' && cell >= 0);
}

function escapeControls(json: string): string {
  return json.replace(
    UNESCAPED_JSON_CONTROLS,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
