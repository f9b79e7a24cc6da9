import { readFileSync } from 'node:fs';
import { formatCsvRows } from '@mapmill/results';
import type { OtherColumn } from '@mapmill/site-list';
import { CHANGE_COLUMNS, buildChangeRows, type PrintableDiff } from '../diff/diff-text.ts';
import { CHANGES_FILE, getSiteFilePath, SUMMARY_FILE, type BatchDirectory } from './directory.ts';
import { hasChanges, type SummaryRow } from './summary-rows.ts';

const COLUMNS = [
  'site',
  'status',
  'urls',
  'reason',
  'truncated_by',
  'message',
  'warnings',
  'file',
  'row',
  'mapped_at',
  'run_id',
] as const;
const REFRESH_COLUMNS = [
  'added',
  'removed',
  'changed',
  'complete',
  'previous_file',
  'unconfirmed',
] as const;

export async function writeSummaryFiles(
  directory: BatchDirectory,
  rows: SummaryRow[],
  otherColumns: OtherColumn[],
): Promise<void> {
  const isRefresh = directory.has('previous');
  if (isRefresh) await directory.write(CHANGES_FILE, formatChanges(directory, rows));

  const columns = [
    ...COLUMNS,
    ...(isRefresh ? REFRESH_COLUMNS : []),
    'coverage',
    ...(isRefresh ? (['unlisted'] as const) : []),
  ] as const;
  const lines = rows.map((row) => {
    const cells = { ...row, ...row.changes, complete: row.changes?.complete.toString() };
    return [...columns.map((column) => cells[column]), ...row.otherCells];
  });
  const header = [...columns, ...getUniqueColumnNames(otherColumns)];
  await directory.write(SUMMARY_FILE, [formatCsvRows([header, ...lines])]);
}

/** Prefixes names that collide, ignoring case: the user's `status` becomes `input_status`. */
function getUniqueColumnNames(otherColumns: OtherColumn[]): string[] {
  const taken = new Set<string>([...COLUMNS, ...REFRESH_COLUMNS, 'coverage', 'unlisted']);
  return otherColumns.map(({ name, index }) => {
    const choices = [name, `input_${name}`];
    const free = choices.find((choice) => !taken.has(choice.toLowerCase()));
    const chosen = free ?? `input_${name}_${index + 1}`;
    taken.add(chosen.toLowerCase());
    return chosen;
  });
}

function* formatChanges(directory: BatchDirectory, rows: SummaryRow[]): Generator<string> {
  yield formatCsvRows([['site', ...CHANGE_COLUMNS]]);
  for (const { site, key = '' } of rows.filter(hasChanges)) {
    const text = readFileSync(directory.path(getSiteFilePath('changes', key)), 'utf8');
    const diff = JSON.parse(text) as PrintableDiff;
    yield formatCsvRows(buildChangeRows(diff).map((cells) => [site, ...cells]));
  }
}
