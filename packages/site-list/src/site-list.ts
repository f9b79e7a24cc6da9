import { redactCredentials } from '@mapmill/contracts';
import { getEncoding } from 'encoding-sniffer/sniffer';
import { SiteListError } from './errors.ts';
import type { LayoutOptions } from './layout.ts';
import { detectAndReadRows } from './rows.ts';
import { isComment, isSiteCell, parseSiteCell } from './site-cell.ts';
import { findSiteColumn, type SiteColumn } from './site-column.ts';
import { getSiteKey } from './site-key.ts';

/** The maximum input size. Callers enforce it. */
export const MAX_LIST_BYTES = 64 * 1024 * 1024;

const MAX_COLUMNS = 1000;
const BOM_BYTES = 3;
const SIGNATURE_LENGTH = 16;
/** A URL whose path or query could continue after a delimiter. */
const UNTERMINATED_PATH = /^(?:https?:\/\/)?[^\s/?]+[/?](?!\/)\S*[^\s/]$/i;
/** Only delimiters, or Markdown's table separator or code fence. */
const BLANK = /^(?:[\s,;|]*|:?-{2,}:?|:-:?|-:|```\w*)$/;

interface Row {
  /** The 1-based row number, as a spreadsheet shows it. */
  row: number;
  /** All of the row's cells, with the credentials of URLs redacted. */
  cells: string[];
}

export interface Site extends Row {
  kind: 'site';
  /** Equal for all variants of the URL. */
  key: string;
  /** The URL as written but without credentials, so that a missing scheme is still detectable. */
  typed: string;
  /** The seed to map. It must not be stored or shown. */
  typedWithCredentials: string;
}

/** A row that is not blank and will not be mapped. */
export type SkippedRow = Row & {
  /** For display: the URL cell, or else the entire row, truncated and without credentials. */
  text: string;
  /** Completes a sentence that starts with "Row 4". */
  reason: string;
} & ({ kind: 'heading' | 'comment' | 'invalid' } | { kind: 'duplicate'; typed: string; of: Site });

/** A column other than the URL column. */
export interface OtherColumn {
  /** Its index in a row's `cells`. */
  index: number;
  /** Its header, or a name such as `column_3`. */
  name: string;
}

export interface SiteList {
  /** Every row that is not blank, in input order. A row with several URLs has an entry for each. */
  entries: (Site | SkippedRow)[];
  /** The `entries` that are sites: each site once. Never empty. */
  sites: Site[];
  /** The other `entries`. */
  skipped: SkippedRow[];
  /** The label of the URL column, if the list has several columns. */
  column: string | undefined;
  otherColumns: OtherColumn[];
}

export interface SiteListOptions {
  /** The list's name in error messages, such as a file name. */
  name?: string | undefined;
  /** The header or 1-based number of the URL column. By default it is detected. */
  column?: string | undefined;
}

/**
 * Parses text or a file's bytes: one URL per line, a Markdown list, or a table. Every row that is
 * not blank is either a site or skipped with a reason.
 *
 * @throws SiteListError if the list has no URLs, or its URL column is ambiguous.
 */
export function parseSiteList(input: string | Uint8Array, options: SiteListOptions = {}): SiteList {
  const { name = 'The list' } = options;
  const text = typeof input === 'string' ? input : decodeText(input);
  const rows = readTable(text, { name, preferTable: options.column !== undefined });
  const column = findSiteColumn(rows, name, options.column);

  const entries = [...generateEntries(rows, column)];
  const sites = entries.filter((entry) => entry.kind === 'site');
  if (sites.length === 0) throw new SiteListError(`${name} has no URL in column ${column.label}.`);

  const skipped = entries.filter((entry) => entry.kind !== 'site');
  const otherColumns = findOtherColumns(rows, column);
  const label = otherColumns.length > 0 ? column.label : undefined;
  return { entries, sites, skipped, column: label, otherColumns };
}

function* generateEntries(rows: string[][], column: SiteColumn): Generator<Site | SkippedRow> {
  const sitesByKey = new Map<string, Site>();
  const columnCount = getColumnCount(rows, column);
  for (const [rowIndex, cells] of rows.entries()) {
    if (cells.every((text) => BLANK.test(text))) continue;
    const row = { row: rowIndex + 1, cells: cells.map(redactCell) };
    const cell = parseSiteCell(cells[column.index] ?? '');
    if ('error' in cell) {
      yield describeSkipped(row, column, cell.error);
      continue;
    }
    if (isUrlCellSplit(cells, column.index, columnCount)) {
      const reason = 'has more cells than the header; quote a cell that contains the delimiter';
      yield { ...row, kind: 'invalid', text: formatExcerpt(cells), reason };
      continue;
    }
    for (const { url, typed, typedWithCredentials } of cell.urls) {
      const key = getSiteKey(url);
      const first = sitesByKey.get(key);
      if (first) {
        const reason = `repeats row ${first.row}`;
        yield { ...row, kind: 'duplicate', of: first, typed, text: formatExcerpt([typed]), reason };
      } else {
        const site: Site = { ...row, kind: 'site', key, typed, typedWithCredentials };
        sitesByKey.set(key, site);
        yield site;
      }
    }
  }
}

/** The header's width, or Infinity if there is no header or most rows are wider than it. */
function getColumnCount(rows: string[][], { headerRow }: SiteColumn): number {
  const width = rows[headerRow]?.length ?? Infinity;
  const dataRows = rows.slice(headerRow + 1).filter((cells) => cells.some(Boolean));
  const widerCount = dataRows.filter((cells) => cells.length > width).length;
  return widerCount > dataRows.length / 2 ? Infinity : width;
}

/** Whether an unquoted delimiter may have truncated the URL at `index`, or split off a second URL. */
function isUrlCellSplit(cells: string[], index: number, columnCount: number): boolean {
  if (cells.length <= columnCount) return false;
  const [url = '', nextCell = ''] = cells.slice(index);
  if (index === columnCount - 1 && isSiteCell(nextCell)) return true;
  return columnCount > 1 && UNTERMINATED_PATH.test(url) && /^\S+$/.test(nextCell);
}

/** Bytes of a legacy code page become U+FFFD, which makes a URL that contains one invalid. */
function decodeText(bytes: Uint8Array): string {
  const encoding = getEncoding(bytes, { defaultEncoding: 'utf-8', maxBytes: BOM_BYTES });
  return new TextDecoder(encoding).decode(bytes);
}

function readTable(text: string, options: LayoutOptions): string[][] {
  const { name } = options;
  if (text.slice(0, SIGNATURE_LENGTH).includes('\0') || /^(?:\{\\rtf|%PDF)/.test(text)) {
    throw new SiteListError(
      `${name} is not a text file. From a spreadsheet (.xlsx, .xls, .ods), save the sheet as "CSV UTF-8".`,
    );
  }
  if (!text.trim()) throw new SiteListError(`${name} is empty.`);
  const rows = detectAndReadRows(text, options);
  if (rows.some((cells) => cells.length > MAX_COLUMNS)) {
    throw new SiteListError(`${name} has over ${MAX_COLUMNS} columns. Put one site on each line.`);
  }
  return rows;
}

function describeSkipped(row: Row, column: SiteColumn, error: string): SkippedRow {
  const { cells } = row;
  const headerRow = column.headerRow + 1;
  if (row.row !== headerRow && isComment(cells[0] ?? '')) {
    return { ...row, kind: 'comment', text: formatExcerpt(cells), reason: 'is a comment' };
  }
  if (row.row <= headerRow) {
    return { ...row, kind: 'heading', text: formatExcerpt(cells), reason: 'is a heading' };
  }
  const urlCell = cells[column.index];
  return {
    ...row,
    kind: 'invalid',
    text: formatExcerpt(urlCell ? [urlCell] : cells),
    reason: error,
  };
}

function findOtherColumns(rows: string[][], { index, headerRow }: SiteColumn): OtherColumn[] {
  const filled = new Set<number>();
  for (const cells of rows.slice(Math.max(headerRow, 0))) {
    if (cells !== rows[headerRow] && isComment(cells[0] ?? '')) continue;
    for (const [position, text] of cells.entries()) {
      if (text && position !== index) filled.add(position);
    }
  }
  return [...filled]
    .sort((a, b) => a - b)
    .map((other) => ({ index: other, name: rows[headerRow]?.[other] || `column_${other + 1}` }));
}

// A cell without a URL, such as `Contact:jo@example.com`, is data to preserve.
function redactCell(cell: string): string {
  return cell.includes('://') ? redactCredentials(cell, '…') : cell;
}

/** Joins and truncates `cells`, and redacts the credentials in any URL. */
function formatExcerpt(cells: string[]): string {
  return redactCredentials(cells.filter(Boolean).join(', '), '…').slice(0, 200);
}
