import { parseInstant, type Link } from '@mapmill/contracts';
import { CSV_COLUMNS, formatCsvRows, getCsvValue } from './formats.ts';

/** The links of many sites as one CSV file. */
export interface SiteTable {
  header: string;
  lines: (site: string, links: readonly Link[]) => string;
}

/**
 * DuckDB infers the quoting and column types from a file's first rows, and rejects or silently
 * rounds subsequent rows that differ. The header is therefore quoted, and each column has one
 * format. `withPageColumns` adds the columns that `followLinks` and `checkPages` fill.
 */
export function createSiteTable(withPageColumns: boolean): SiteTable {
  const columns = CSV_COLUMNS.slice(0, withPageColumns ? undefined : CSV_COLUMNS.indexOf('depth'));
  return {
    header: `${['site', ...columns].map((name) => `"${name}"`).join(',')}\n`,
    lines: (site, links) =>
      formatCsvRows(
        links.map((link) => [site, ...columns.map((column) => getCellValue(link, column))]),
      ),
  };
}

function getCellValue(link: Link, column: keyof Link): unknown {
  const value = getCsvValue(link, column);
  if (value === undefined) return undefined;
  if (column === 'lastmod') return formatUtcTime(String(value));
  if (column === 'priority' && Number.isInteger(value)) return `${value}.0`;
  // DuckDB infers a boolean column from the Norwegian language code `no`.
  return column === 'lang' && value === 'no' ? 'nor' : value;
}

function formatUtcTime(lastmod: string): string | undefined {
  // Fast path for the two most common formats.
  if (/^\d{4}-\d\d-\d\d$/.test(lastmod)) return `${lastmod}T00:00:00Z`;
  if (/^[\d-]{10}T[\d:]{8}(?:Z|\+00:00)$/.test(lastmod)) return `${lastmod.slice(0, 19)}Z`;
  const instant = parseInstant(lastmod);
  return Number.isNaN(instant) ? undefined : `${new Date(instant).toISOString().slice(0, 19)}Z`;
}
