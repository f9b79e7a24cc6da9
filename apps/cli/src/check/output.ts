import { CHECK_OUTCOMES, type CheckedUrl, type CheckSummary } from '@mapmill/contracts';
import { formatCsvRows, formatPrintableJson, getCsvValue } from '@mapmill/results';
import { formatCount, formatNumber } from '@mapmill/text';
import { sanitizeText } from '../terminal.ts';
import type { CheckFormat } from './flags.ts';
import type { RewrittenRow } from './rewrite-origin.ts';

type OutputRow = RewrittenRow & CheckedUrl;

const OWN_COLUMNS = ['row', 'url', 'original_url', 'outcome'] as const;
const LINK_COLUMNS = [
  'status_code',
  'final_status_code',
  'redirects_to',
  'redirect_chain',
  'error',
  'soft_404',
  'blocked',
  'content_type',
  'title',
  'description',
  'lang',
  'canonical',
  'noindex',
  'fingerprint',
] as const;
const OUTCOME_WIDTH = Math.max(...CHECK_OUTCOMES.map(({ length }) => length));

interface Writer {
  header?: string;
  formatRows(rows: OutputRow[]): string;
  /** Written between two batches of rows. */
  separator?: string;
  formatFooter?(summary: CheckSummary): string;
}

export const WRITERS: Record<CheckFormat, Writer> = {
  text: { formatRows: (rows) => rows.map(formatTextLine).join('') },
  json: {
    header: '{"urls":[\n',
    formatRows: (rows) => rows.map((row) => formatPrintableJson(row)).join(',\n'),
    separator: ',\n',
    formatFooter: (summary) => `\n],${JSON.stringify(summary).slice(1)}\n`,
  },
  ndjson: { formatRows: (rows) => rows.map((row) => `${formatPrintableJson(row)}\n`).join('') },
  csv: {
    header: formatCsvRows([[...OWN_COLUMNS, ...LINK_COLUMNS]]),
    formatRows: (rows) => formatCsvRows(rows.map(toCsvCells)),
  },
};

/** For example "5 URLs: 3 ok, 2 dead." */
export function formatSummary({ total, counts }: CheckSummary): string {
  const parts = CHECK_OUTCOMES.filter((outcome) => counts[outcome] > 0).map(
    (outcome) => `${formatNumber(counts[outcome])} ${outcome}`,
  );
  return `${formatCount(total, 'URL')}: ${parts.join(', ')}.`;
}

function toCsvCells(row: OutputRow): unknown[] {
  const link = { ...row, source: 'page' } as const;
  return [
    ...OWN_COLUMNS.map((column) => row[column]),
    ...LINK_COLUMNS.map((column) => getCsvValue(link, column)),
  ];
}

function formatTextLine(row: OutputRow): string {
  const { outcome, status_code, url, redirects_to, final_status_code, soft_404, error } = row;
  const note = soft_404 ? 'soft 404' : error;
  const parts = [
    outcome.padEnd(OUTCOME_WIDTH),
    status_code ?? '  -',
    url,
    redirects_to && `-> ${final_status_code ?? '-'} ${redirects_to}`,
    note && `(${note})`,
  ];
  return `${sanitizeText(parts.filter(Boolean).join(' '))}\n`;
}
