import { type Link, type MapDiff, type UnconfirmedReason } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import { formatCsvRows, formatPrintableJson } from '@mapmill/results';
import { writeToStdout } from '../map/stdout.ts';
import { sanitizeText } from '../terminal.ts';
import type { DiffFormat } from './flags.ts';

export const CHANGE_COLUMNS = [
  'change',
  'url',
  'lastmod',
  'previous_lastmod',
  'complete',
  'reason',
  'moved_to',
  'status_code',
];

/** A `MapDiff` or a `VerifiedDiff`. */
export interface PrintableDiff extends MapDiff {
  unlisted?: Link[];
  unconfirmed: (Link & { reason?: UnconfirmedReason })[];
}

const WRITERS: Record<DiffFormat, (diff: PrintableDiff) => string> = {
  text: formatTextDiff,
  json: (diff) => `${formatPrintableJson(diff, 2)}\n`,
  csv: (diff) => formatCsvRows([CHANGE_COLUMNS, ...buildChangeRows(diff)]),
  urls: ({ added, changed }) => toLines([...added, ...changed].map(({ url }) => url)),
};

/** Writes `diff` to stdout. Its warning goes to stderr, unless `format` is `text`. */
export async function printDiff(
  diff: PrintableDiff,
  format: DiffFormat = process.stdout.isTTY ? 'text' : 'json',
): Promise<void> {
  await writeToStdout([WRITERS[format](diff)]);
  if (diff.warning && format !== 'text') {
    process.stderr.write(`warning: ${sanitizeText(diff.warning)}\n`);
  }
}

/** Returns a row of `CHANGE_COLUMNS` for each change and each unconfirmed URL. */
export function buildChangeRows(diff: PrintableDiff): (string | undefined)[][] {
  const { added, removed, changed, unlisted = [], unconfirmed } = diff;
  const buildRow = (
    change: string,
    link: Link & { reason?: string; moved_to?: string | undefined },
    dates: (string | undefined)[] = [undefined, link.lastmod],
  ) => [
    change,
    link.url,
    ...dates,
    String(diff.complete),
    link.reason,
    link.moved_to,
    link.status_code?.toString(),
  ];
  return [
    ...added.map((link) => buildRow('added', link, [link.lastmod, undefined])),
    ...removed.map((link) => buildRow('removed', link)),
    ...changed.map((link) => buildRow('changed', link, [link.lastmod, link.previous_lastmod])),
    ...unlisted.map((link) => buildRow('unlisted', link)),
    ...unconfirmed.map((link) => buildRow('unconfirmed', link)),
  ];
}

function formatTextDiff(diff: PrintableDiff): string {
  const { added, removed, changed, unlisted = [], unconfirmed, warning } = diff;
  const count = (links: Link[], word: string): string => formatCount(links.length, word, word);
  const counts = [count(added, 'added'), count(removed, 'removed'), count(changed, 'changed')];
  if (unlisted.length > 0) counts.push(count(unlisted, 'unlisted'));
  if (unconfirmed.length > 0) counts.push(count(unconfirmed, 'unconfirmed'));
  const formatLine = (mark: string, { url }: Link, detail?: string): string =>
    detail ? `${mark} ${url} (${detail})` : `${mark} ${url}`;
  return toLines([
    ...added.map((link) => formatLine('+', link)),
    ...removed.map((link) => formatLine('-', link, describeRemoval(link))),
    ...changed.map((link) => formatLine('~', link, describeChange(link))),
    ...unlisted.map((link) => formatLine('=', link, 'unlisted')),
    ...unconfirmed.map((link) => formatLine('?', link, link.reason)),
    `${counts.join(', ')}.`,
    ...(warning ? [warning] : []),
  ]);
}

function describeRemoval(link: MapDiff['removed'][number]): string | undefined {
  if (link.moved_to) return `moved to ${link.moved_to}`;
  if (link.soft_404) return 'soft 404';
  const status = link.final_status_code ?? link.status_code ?? 0;
  return status >= 400 ? `HTTP ${status}` : undefined;
}

function describeChange(link: MapDiff['changed'][number]): string {
  const { reason, previous_lastmod: before = 'no date', lastmod = 'no date' } = link;
  if (reason === 'lastmod') return `${before} -> ${lastmod}`;
  if (reason === 'content') return reason;
  return `now HTTP ${link.status_code}${link.noindex ? ', noindex' : ''}`;
}

function toLines(lines: string[]): string {
  return lines.map((line) => `${sanitizeText(line)}\n`).join('');
}
