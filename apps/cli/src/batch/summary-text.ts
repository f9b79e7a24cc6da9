import { formatCount } from '@mapmill/text';
import { formatTable } from '../table.ts';
import { CHANGES_FILE, SUMMARY_FILE, type BatchDirectory } from './directory.ts';
import type { Plan } from './journal.ts';
import { hasChanges, type SummaryRow } from './summary-rows.ts';

const MAX_ROWS_ON_TERMINAL = 30;
const STATUSES = ['ok', 'partial', 'empty', 'truncated', 'failed'] as const;

/** Formats the final report: sites whose status is not `ok`, changes, and totals. */
export function formatSummary(directory: BatchDirectory, plan: Plan, rows: SummaryRow[]): string {
  const parts = [
    formatIncompleteSites(rows),
    directory.has(CHANGES_FILE) && formatChanges(directory, rows),
    formatTotals(directory, plan, rows),
  ];
  return parts.filter(Boolean).join('\n');
}

function formatIncompleteSites(rows: SummaryRow[]): string {
  const lines = rows
    .filter((row) => row.status !== 'ok' && row.status !== 'duplicate')
    .map((row) => [row.site, row.status, row.urls, row.reason, row.message]);
  return formatTruncatedTable(['SITE', 'STATUS', 'URLS', 'REASON', 'DETAIL'], lines);
}

function formatChanges(directory: BatchDirectory, rows: SummaryRow[]): string {
  const lines = rows
    .filter(hasChanges)
    .map(({ site, changes }) => [
      site,
      changes?.added,
      changes?.removed,
      changes?.changed,
      changes?.unlisted,
      changes?.unconfirmed,
      changes?.complete ? '' : 'incomplete',
    ]);
  const compared = rows.filter((row) => row.changes);
  const changed = compared.filter(
    ({ changes }) => changes?.added || changes?.removed || changes?.changed || changes?.unlisted,
  );
  const incomplete = compared.filter((row) => !row.changes?.complete).length;
  const baselined = compared.reduce((sum, row) => sum + (row.changes?.baselined ?? 0), 0);
  const unpaired = rows.filter((row) => row.key && row.file && !row.changes).length;
  const kept = rows.filter((row) => row.status === 'failed' && row.previous_file).length;
  const sentences = [
    `${changed.length.toLocaleString('en')} of ${formatCount(compared.length, 'site')} changed: ${directory.path(CHANGES_FILE)}`,
    incomplete > 0 &&
      `For ${formatCount(incomplete, 'site')} the comparison is incomplete, so missing URLs are unconfirmed.`,
    baselined > 0 &&
      `${formatCount(baselined, 'URL')} entered or left the lists without being reported: see the warnings in ${directory.path('changes')}`,
    unpaired > 0 && `${formatCount(unpaired, 'site')} had no previous result to compare with.`,
    kept > 0 &&
      `${formatCount(kept, 'site')} failed this time; previous results are kept in ${directory.path('previous')}`,
  ];
  const table = formatTruncatedTable(
    ['SITE', 'ADDED', 'REMOVED', 'CHANGED', 'UNLISTED', 'UNCONFIRMED', ''],
    lines,
  );
  return `${[table, ...sentences].filter(Boolean).join('\n')}\n`;
}

function formatTotals(directory: BatchDirectory, plan: Plan, rows: SummaryRow[]): string {
  const count = (status: SummaryRow['status']): number =>
    rows.filter((row) => row.status === status).length;
  const sites = rows.filter((row) => row.key).length;
  const urls = rows.reduce((sum, row) => sum + (row.urls ?? 0), 0);
  const statuses = STATUSES.filter((status) => status !== 'partial' || count(status) > 0).map(
    (status) => `${count(status).toLocaleString('en')} ${status}`,
  );
  const invalid = count('invalid');
  return [
    `${formatCount(sites, 'site')}, ${formatCount(urls, 'URL')}: ${statuses.join(', ')}.`,
    invalid > 0 ? ` ${formatCount(invalid, 'invalid row')}.` : '',
    `\nSummary: ${directory.path(SUMMARY_FILE)}`,
    `\nURLs: ${directory.path(plan.urls_file)}\n`,
  ].join('');
}

function formatTruncatedTable(header: string[], lines: (string | number | undefined)[][]): string {
  if (lines.length === 0) return '';
  const shown = process.stdout.isTTY ? lines.slice(0, MAX_ROWS_ON_TERMINAL) : lines;
  const hidden = lines.length - shown.length;
  const more = hidden > 0 ? `and ${hidden.toLocaleString('en')} more in ${SUMMARY_FILE}\n` : '';
  return formatTable(header, shown) + more;
}
