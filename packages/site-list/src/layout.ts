import { redactCredentials } from '@mapmill/contracts';
import { SiteListError } from './errors.ts';
import { isMarkdownItem } from './markdown.ts';
import { cleanCell, isComment, isSiteCell } from './site-cell.ts';
import { SITE_HEADER } from './site-column.ts';
import { parseSiteUrl } from './site-url.ts';

const DELIMITERS = ['\t', ';', ',', '|'];
const SAMPLE_LINE_COUNT = 500;
const SAMPLE_LINE_LENGTH = 20_000;
/** The share of lines that must have a delimiter for it to separate columns in a line that is a URL. */
const MIN_DELIMITED_SHARE = 0.9;
/** Matches the text after a delimiter if it is more likely the rest of a URL than a cell. */
const URL_SUFFIX = /^[_+]|[=&]|%[\da-f]{2}|\/(?:[a-z]{2}|$)|\.(?:s?html?|php|aspx?|jsp)(?:[?#]|$)/;
const LABELLED_URL = /^(?:(?!:\/\/).){1,500}\s(https?:\/\/\S+)$/i;

/**
 * In a `table`, `delimiter` splits every line. In a `list`, it splits only the lines that are not
 * URLs or Markdown items. In a `labelled` list, each line is a name followed by a URL.
 */
export type Layout =
  | { kind: 'table'; delimiter: string }
  | { kind: 'list'; delimiter?: string | undefined }
  | { kind: 'labelled' };

export interface LayoutOptions {
  /** The list's name in error messages. */
  name: string;
  /** Resolves an ambiguous delimiter in favour of a table, instead of throwing. */
  preferTable?: boolean | undefined;
}

/** Detects the layout from the first lines. A URL may itself contain a comma, semicolon or bar. */
export function detectLayout(allLines: string[], options: LayoutOptions): Layout {
  const lines = allLines
    .values()
    .map((line) => stripComment(cleanCell(line.slice(0, SAMPLE_LINE_LENGTH))))
    .filter((line) => line && !isComment(line))
    .take(SAMPLE_LINE_COUNT)
    .toArray();
  const delimiter = chooseDelimiter(lines);
  if (delimiter === undefined) {
    const isLabelled = lines.filter(findLabelledUrl).length > lines.filter(isSiteCell).length;
    return { kind: isLabelled ? 'labelled' : 'list' };
  }
  return { kind: isTable(lines, delimiter, options) ? 'table' : 'list', delimiter };
}

/** Returns the URL of a line such as `Shop https://example.com`. */
export function findLabelledUrl(line: string): string | undefined {
  const url = LABELLED_URL.exec(line)?.[1];
  return url && !isSiteCell(line) ? url : undefined;
}

/** Returns the delimiter that finds a URL in the most lines. A tie goes to the more frequent one. */
function chooseDelimiter(lines: string[]): string | undefined {
  let best: string | undefined;
  let bestScore = 0;
  for (const delimiter of DELIMITERS) {
    const delimited = lines.filter((line) => line.includes(delimiter));
    const siteCount = delimited.filter((line) => hasSiteCell(line, delimiter)).length;
    const delimitedShare = delimited.length / lines.length;
    // The lines may be too few to show a URL beside the delimiter, as in a table with empty cells.
    const isCandidate = siteCount > 0 || (delimitedShare > 0.5 && lines.some(isSiteCell));
    const score = isCandidate ? siteCount + delimitedShare : 0;
    if (score > bestScore) [best, bestScore] = [delimiter, score];
  }
  return best;
}

function isTable(lines: string[], delimiter: string, options: LayoutOptions): boolean {
  const hasSite = (line: string): boolean => hasSiteCell(line, delimiter) || isSiteCell(line);
  const siteLines = lines.filter(hasSite);
  const delimited = siteLines.filter((line) => line.includes(delimiter) && !isMarkdownItem(line));
  const delimitedShare = delimited.length / siteLines.length;

  const header = lines[lines.findIndex(hasSite) - 1]?.split(delimiter) ?? [];
  const hasSiteHeader = header.some((cell) => SITE_HEADER.test(cell.replaceAll('"', '').trim()));
  if (hasSiteHeader) return header.length > 1;
  if (header.length > 1 && delimitedShare > 0.5) return true;

  const nonUrlCount = delimited.filter((line) => 'error' in parseSiteUrl(line)).length;
  if (nonUrlCount > siteLines.length / 2) return true;
  if (delimitedShare < MIN_DELIMITED_SHARE) {
    // A table whose rows omit their trailing empty cells.
    const hasUrlSuffix = delimited.some((line) => isUrlSuffixAfter(line, delimiter));
    return delimitedShare > 0.5 && !delimited.every(isSiteCell) && !hasUrlSuffix;
  }
  return nonUrlCount > 0 || hasColumnsAfterUrl(delimited, delimiter, options);
}

/** Decides for `lines` that are valid both as URLs and as rows. Throws if there is no evidence. */
function hasColumnsAfterUrl(lines: string[], delimiter: string, options: LayoutOptions): boolean {
  const rows = lines.map((line) => line.split(delimiter));
  if (rows.some((cells) => cells.length !== rows[0]?.length)) return false;
  if (lines.every((line) => isUrlSuffixAfter(line, delimiter))) return false;
  if (options.preferTable || rows.some(([url]) => url?.endsWith('/'))) return true;
  if (rows.length === 1) return false;

  const line = redactCredentials(lines[0] ?? '', '…');
  throw new SiteListError(
    `${options.name} is ambiguous: the "${delimiter}" in ${line.slice(0, 100)} may be part of ` +
      'the URL or start a second column. If it is part of the URL, add the header line "url".',
    [{ number: 1, label: '1', example: line.split(delimiter)[0]?.slice(0, 60) ?? '' }],
  );
}

function isUrlSuffixAfter(line: string, delimiter: string): boolean {
  return URL_SUFFIX.test(line.slice(line.indexOf(delimiter) + 1));
}

/** Ignores quoting, because a sampled line may contain only part of a quoted cell. */
function hasSiteCell(line: string, delimiter: string): boolean {
  return line
    .split(delimiter)
    .some((cell) => isSiteCell(cell) || isSiteCell(cell.replaceAll('"', '')));
}

/** A comment may contain delimiters. Only a URL can precede one: `Shop #2,example.com` has none. */
function stripComment(line: string): string {
  const [start = ''] = line.split(' #', 1);
  return start !== line && isSiteCell(start) ? start : line;
}
