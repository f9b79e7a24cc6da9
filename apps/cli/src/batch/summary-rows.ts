import type { SiteList, SkippedRow } from '@mapmill/site-list';
import { getSiteFilePath, type BatchDirectory } from './directory.ts';
import type { Outcome } from './journal.ts';

/** One line of the summary: a site, or a row of the list that was not mapped. */
export interface SummaryRow extends Partial<Omit<Outcome, 'status' | 'site'>> {
  /** The URL as written in the list. */
  site: string;
  /** Set for the sites that were mapped. */
  key?: string;
  status: Outcome['status'] | 'invalid' | 'duplicate';
  row: number;
  /** The row's values in the list's other columns. */
  otherCells: string[];
  file?: string | undefined;
  previous_file?: string | undefined;
}

/** Every site once and every invalid row, in the order of the list. */
export function buildSummaryRows(
  directory: BatchDirectory,
  list: SiteList,
  outcomes: Map<string, Outcome>,
): SummaryRow[] {
  const getOtherCells = ({ cells }: { cells: string[] }): string[] =>
    list.otherColumns.map(({ index }) => cells[index] ?? '');
  const getResultFile = (key: string): string | undefined =>
    outcomes.get(key)?.status === 'failed' ? undefined : getSiteFilePath('sites', key);

  const sites = list.sites.map((site): SummaryRow => {
    const { key, typed, row } = site;
    const outcome = outcomes.get(key);
    if (!outcome) throw new Error(`${typed} was not mapped. Run the same command again.`);
    const previous = getSiteFilePath('previous', key);
    return {
      ...outcome,
      key,
      site: typed,
      row,
      otherCells: getOtherCells(site),
      file: getResultFile(key),
      previous_file: directory.has(previous) ? previous : undefined,
    };
  });

  const skipped = list.skipped.flatMap((skip: SkippedRow): SummaryRow | [] => {
    const { text: site, row, reason } = skip;
    const metadata = {
      site,
      row,
      otherCells: getOtherCells(skip),
      message: `Row ${row} ${reason}.`,
    };
    if (skip.kind === 'invalid') return { ...metadata, status: 'invalid', reason: 'not_a_site' };
    if (skip.kind !== 'duplicate') return [];
    // Keep a duplicate whose other cells differ, such as a second account with the same site.
    const firstCells = getOtherCells(skip.of);
    const hasDifferentCells = metadata.otherCells.some(
      (cell, index) => cell && cell !== firstCells[index],
    );
    return hasDifferentCells
      ? { ...metadata, status: 'duplicate', file: getResultFile(skip.of.key) }
      : [];
  });
  return [...sites, ...skipped].sort((a, b) => a.row - b.row);
}

export function hasChanges({ changes }: SummaryRow): boolean {
  if (!changes) return false;
  const { added, removed, changed, unlisted, unconfirmed } = changes;
  return added + removed + changed + unlisted + unconfirmed > 0;
}
