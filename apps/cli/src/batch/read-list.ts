import { formatCount } from '@mapmill/text';
import {
  MAX_LIST_BYTES,
  parseSiteList,
  SiteListError,
  type SiteList,
  type SkippedRow,
} from '@mapmill/site-list';
import { UsageError } from '../failure.ts';
import { writeToStdout } from '../map/stdout.ts';
import { sanitizeText } from '../terminal.ts';
import { readBytes } from '../text-file.ts';
import { printNotice } from './print-notice.ts';

/** Reads the list in a file, or on standard input if `path` is `-`. */
export async function readSiteList(path: string, column: string | undefined): Promise<SiteList> {
  return parseListBytes(await readBytes(path, MAX_LIST_BYTES), path, column);
}

export function parseListBytes(bytes: Buffer, path: string, column: string | undefined): SiteList {
  try {
    return parseSiteList(bytes, { name: path === '-' ? 'Standard input' : path, column });
  } catch (error) {
    if (!(error instanceof SiteListError && error.choices[0])) throw error;
    const { label } = error.choices[0];
    throw new UsageError(`${error.message} Choose with --column, for example --column ${label}.`);
  }
}

/** Prints the sites to stdout, and each skipped row with its reason to stderr. */
export async function showList(list: SiteList): Promise<void> {
  describeList(list, ['heading', 'comment', 'duplicate', 'invalid']);
  await writeToStdout([list.sites.map((site) => `${sanitizeText(site.typed)}\n`).join('')]);
}

/** Prints the list's counts, and each skipped row whose kind is in `listedKinds`, to stderr. */
export function describeList(
  { sites, column, skipped }: SiteList,
  listedKinds: SkippedRow['kind'][],
): void {
  const byKind = Object.groupBy(skipped, ({ kind }) => kind);
  const counts = [
    formatCount(sites.length, 'site') + (column ? ` in column ${column}` : ''),
    byKind.duplicate && formatCount(byKind.duplicate.length, 'duplicate'),
    byKind.invalid && formatCount(byKind.invalid.length, 'invalid row'),
  ];
  for (const { row, kind, text, reason } of skipped) {
    if (listedKinds.includes(kind)) printNotice(`Row ${row} ${reason}: ${text}`);
  }
  printNotice(`${counts.filter(Boolean).join(', ')}.`);

  const undecodable = sites.find(({ cells }) => cells.some((cell) => cell.includes('\ufffd')));
  if (undecodable) {
    printNotice(
      `Row ${undecodable.row} is not UTF-8, so the summary will show \ufffd for some of its letters. Save the list as "CSV UTF-8".`,
    );
  }
}
