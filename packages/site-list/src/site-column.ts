import { SiteListError, type ColumnChoice } from './errors.ts';
import { isComment, isSiteCell, parseSiteCell } from './site-cell.ts';
import { isPlaceholder } from './site-url.ts';

const MAX_HEADING_ROWS = 20;
const SAMPLE_CELLS = 500;
export const SITE_HEADER =
  /^(?:(?:company|site|web|website|homepage)[ _-]?)?(?:url|uri|site|web|domain(?:[ _-]?name)?|home[ _-]?page|host(?:name)?|(?<=web.*)address|webseite)s?:?$/i;
const MENTIONS_SITE = /url|site|domain|link|host|web/i;
const OTHER_HEADER = /e-?mail|file|attachment|document|user|login/i;

/** The position of the URL column in a table. */
export interface SiteColumn {
  index: number;
  /** The column's header, or its number. */
  label: string;
  /** The index of the header row, or -1. */
  headerRow: number;
}

interface Column extends SiteColumn {
  header: string;
  filledCount: number;
  siteCount: number;
  /** The number of URLs that cannot be file names. */
  unambiguousCount: number;
  example: string;
}

/** Detects the URL column, or returns `requested`. Throws if several columns are candidates. */
export function findSiteColumn(rows: string[][], name: string, requested?: string): SiteColumn {
  const width = rows.reduce((maxWidth, row) => Math.max(maxWidth, row.length), 0);
  const couldBeHeading = rows.slice(0, MAX_HEADING_ROWS).map((row) => !row.some(isSiteCell));
  const columns = Array.from({ length: width }, (_, index) =>
    describeColumn(rows, index, couldBeHeading),
  );
  if (requested !== undefined) return findRequestedColumn(rows, columns, name, requested);

  let candidates = columns.filter((column) => column.siteCount > 0 && !isNonSiteColumn(column));
  candidates = filterIfAny(candidates, (column) => SITE_HEADER.test(column.header));
  candidates = filterIfAny(candidates, (column) => column.siteCount * 2 >= column.filledCount);
  candidates = filterIfAny(
    candidates,
    (column) => column.unambiguousCount > 0 || MENTIONS_SITE.test(column.header),
  );

  const [first, second] = candidates;
  if (!first) {
    throw new SiteListError(
      `${name} has no column of URLs, such as example.com.`,
      columns.filter((column) => column.siteCount > 0).map(toChoice),
    );
  }
  if (!second) return first;
  const choices = candidates.slice(0, 5).map(({ label, example }) => `${label} (${example})`);
  throw new SiteListError(
    `${name} has URLs in more than one column: ${choices.join(', ')}.`,
    candidates.map(toChoice),
  );
}

function toChoice({ index, label, example }: Column): ColumnChoice {
  return { number: index + 1, label, example };
}

function describeColumn(rows: string[][], index: number, couldBeHeading: boolean[]): Column {
  const column = {
    index,
    headerRow: -1,
    filledCount: 0,
    siteCount: 0,
    unambiguousCount: 0,
    example: '',
  };
  for (const [rowIndex, row] of rows.entries()) {
    const text = row[index];
    if (!text || isComment(text)) continue;
    const cell = parseSiteCell(text);
    column.filledCount++;
    if ('urls' in cell) {
      column.example ||= cell.urls[0]?.typed.slice(0, 60) ?? '';
      column.siteCount++;
      if (cell.urls.some((url) => !url.couldBeFile)) column.unambiguousCount++;
      if (column.filledCount >= SAMPLE_CELLS) break;
    } else if (column.siteCount === 0 && couldBeHeading[rowIndex]) {
      if (!isBetterHeader(rows, rowIndex, column)) continue;
      column.headerRow = rowIndex;
      column.filledCount = 0;
    }
  }
  const header = rows[column.headerRow]?.[index] ?? '';
  return { ...column, header, label: header ? JSON.stringify(header) : String(index + 1) };
}

/** A header row below a title has more cells, or matches `SITE_HEADER`. */
function isBetterHeader(
  rows: string[][],
  rowIndex: number,
  column: Omit<SiteColumn, 'label'>,
): boolean {
  const row = rows[rowIndex] ?? [];
  const text = row[column.index] ?? '';
  const current = rows[column.headerRow];
  if (SITE_HEADER.test(text)) return true;
  // A missing or mistyped URL must be reported as invalid, not treated as a header.
  if (isPlaceholder(text) || (/[.@]\w|:\//.test(text) && !/\s/.test(text))) return false;
  if (!current) return true;
  if (SITE_HEADER.test(current[column.index] ?? '')) return false;
  return row.filter(Boolean).length > current.filter(Boolean).length;
}

function isNonSiteColumn({ header, unambiguousCount, siteCount, filledCount }: Column): boolean {
  if (MENTIONS_SITE.test(header)) return false;
  const isMostlyUnambiguous = unambiguousCount * 2 > filledCount;
  return OTHER_HEADER.test(header)
    ? !isMostlyUnambiguous
    : unambiguousCount === 0 && siteCount < filledCount;
}

function filterIfAny(columns: Column[], test: (column: Column) => boolean): Column[] {
  return columns.some(test) ? columns.filter(test) : columns;
}

function findRequestedColumn(
  rows: string[][],
  columns: Column[],
  name: string,
  requested: string,
): SiteColumn {
  const isRequested = (cell: string): boolean =>
    cell.toLowerCase() === requested.trim().toLowerCase();
  const numbered = /^\d+$/.test(requested) ? columns[Number(requested) - 1] : undefined;
  if (numbered) return numbered;

  const headerRow = rows.slice(0, MAX_HEADING_ROWS).findIndex((row) => row.some(isRequested));
  const header = rows[headerRow] ?? [];
  const index = header.findIndex(isRequested);
  if (index === -1) {
    const labels = columns.slice(0, 30).map((column) => column.label);
    throw new SiteListError(`${name} has no column "${requested}". It has: ${labels.join(', ')}.`);
  }
  if (header.findLastIndex(isRequested) !== index) {
    throw new SiteListError(
      `${name} has two columns "${requested}". Give a number, such as ${index + 1}.`,
    );
  }
  return { index, headerRow, label: JSON.stringify(header[index]) };
}
