import { extractMarkdownUrls, isMarkdownItem } from './markdown.ts';
import { parseSiteUrl, type ParseFailure, type SiteUrl } from './site-url.ts';

const INVISIBLE = /[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]/g;
// Wrappers from spreadsheets, mail clients and Markdown: =HYPERLINK("…"), ="…", <…>, '…, `…`, **…**
const WRAPPED =
  /^(?:=(?:HYPERLINK\()?"([^"]*)".*|<([^<>]*)>|"([^"]*)"|[“‘](.*)[”’]|'(.*?)'?|`([^`]*)`|\*\*([^*]*)\*\*)$/i;
// `#12` is a row number, and `#N/A` and `#REF!` are spreadsheet errors.
const COMMENT = /^#(?!\d|N\/A|[A-Z/\d]+[!?])/;
/** A delimiter inside a path separates two URLs only if a scheme or `www.` follows it. */
const BEFORE_NEXT_URL = /[,;|](?=https?:\/\/|www\.|$)/i;
const CONJUNCTION = /^(?:and|or|[&/+]|)$/i;

/** Whether an entire line or cell is a comment. */
export function isComment(text: string): boolean {
  return COMMENT.test(text);
}

export function cleanCell(cell: string): string {
  return cell.replace(INVISIBLE, '').trim();
}

export function isSiteCell(cell: string): boolean {
  return 'urls' in parseSiteCell(cleanCell(cell));
}

/** Parses a cell with one or more URLs, or a Markdown item. A `#` after whitespace starts a comment. */
export function parseSiteCell(cell: string): { urls: SiteUrl[] } | ParseFailure {
  if (isMarkdownItem(cell)) return parseUrls(extractMarkdownUrls(cell));

  const text = unwrap((cell.split(/\s#/, 1)[0] ?? '').trim());
  const single = parseUrls([text]);
  const mayHaveSeparator = 'urls' in single ? /^[^?]*[,;|]www\./i : /[\s,;|]/;
  if (!mayHaveSeparator.test(text)) return single;
  const multiple = parseUrls(splitUrls(text));
  return 'urls' in multiple ? multiple : single;
}

function splitUrls(text: string): string[] {
  return text
    .split(/\s+/)
    .flatMap((word) => word.split(BEFORE_NEXT_URL))
    .map(unwrap)
    .flatMap((word) => ('url' in parseSiteUrl(word) ? word : word.split(/[,;|]/)))
    .filter((word) => !CONJUNCTION.test(word));
}

/** Fails unless `texts` is not empty and each of them is a URL. */
function parseUrls(texts: string[]): { urls: SiteUrl[] } | ParseFailure {
  const urls: SiteUrl[] = [];
  for (const text of texts.length > 0 ? texts : ['']) {
    const result = parseSiteUrl(text);
    if ('error' in result) return result;
    urls.push(result);
  }
  return { urls };
}

function unwrap(text: string): string {
  return (WRAPPED.exec(text)?.slice(1).join('') ?? text).trim();
}
