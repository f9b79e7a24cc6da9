import { HEADER_ROW } from './csv-layout.ts';

/** The maximum length of the text before a sitemap. */
export const MAX_PREAMBLE_LENGTH = 256 * 1024;

const PREFIX = String.raw`(?:[\w.-]{1,40}:)?`;
const END_OF_TEXT = '$(?![^])';
const MARKER = new RegExp(
  [
    String.raw`(?<comment><!--[^]*?(?:-->|${END_OF_TEXT}))`,
    // A page's script, form, example or attribute may quote a sitemap.
    String.raw`(?<quoting><(?<element>script|textarea|code|xmp|template)\b[^<>]{0,500}(?<!/)>[^]*?(?:</\k<element>|${END_OF_TEXT}))`,
    String.raw`(?<attribute>=(?<quote>["'])[^"'<>\n]{0,500}<(?:(?!\k<quote>).){0,2000}(?:\k<quote>|${END_OF_TEXT}))`,
    String.raw`(?<root><${PREFIX}(?:urlset|sitemapindex)[\s/>])`,
    String.raw`(?<entry><${PREFIX}(?:url|sitemap)>\s{0,200}<${PREFIX}(?:loc>\s{0,200}(?:https?:|/|<!\[CDATA)|lastmod>|changefreq>|priority>))`,
    String.raw`(?<feed><${PREFIX}(?:rss|feed|rdf)[\s/>])`,
    String.raw`(?<page><(?:!doctype html|html|head|body|svg|meta|title)[\s>])`,
    String.raw`(?<pre></?pre[\s>])`,
    // PHP prints its notices with these tags, also before a plain list.
    String.raw`(?<markup><(?!(?:br|b|i|font)[\s/>])[a-z?][\w:-]{0,40}[\s/>])`,
    String.raw`(?<list>^[ \t\uFEFF]{0,200}["']?https?://|(?<![^])(?:\s*/(?![/*])[^\s<]{0,2000}[\r\n]|\s{0,2000}${HEADER_ROW}[\r\n]{1,9}[^\r\n<>]{0,500}?https?://))`,
  ].join('|'),
  'gim',
);

/** If XML starts within this distance after a URL, the URL is part of a server notice. */
const NOTICE_LENGTH = 2048;
const MAX_MARKER_LENGTH = 1024;
/** A first line (after comments and a column name) that is only a URL, or a CSV header. */
const BARE_LIST = new RegExp(
  String.raw`^\s*(?:#.*[\r\n]\s*)*(?:${HEADER_ROW}[\r\n]|(?:\w+[\r\n]\s*)?"?(?:https?://|/)\S* *(?:[\t\r\n]|$))`,
  'i',
);

export interface FindStartOptions {
  /** The input has ended. */
  isFinal: boolean;
  /** The text is probably a page or an error, so a list must start on its first line. */
  strictDetection: boolean;
}

/**
 * Finds the start of a sitemap after any other server output. Further text never changes a returned
 * result, so the result is independent of chunk boundaries.
 */
export function findStart(
  text: string,
  { isFinal, strictDetection }: FindStartOptions,
): { syntax: 'xml' | 'text'; index: number } | undefined {
  let listIndex = Infinity;
  let rootIndex: number | undefined;
  let isInMarkup = false;
  let isInPage = false;
  let isInExample = false;
  for (const { groups = {}, index } of text.slice(0, MAX_PREAMBLE_LENGTH).matchAll(MARKER)) {
    if (index > listIndex + NOTICE_LENGTH) break;
    if (groups.pre) isInExample = isInPage && strictDetection && !groups.pre.includes('/');
    if (isInExample) continue;
    if ((groups.root || groups.feed) && !isInPage) return { syntax: 'xml', index };
    // A theme may wrap a sitemap in its page. A page that only mentions the root has no entry after it.
    if (groups.root) rootIndex = index;
    if (groups.entry) return { syntax: 'xml', index: rootIndex ?? index };
    if (groups.list && !isInMarkup) listIndex = Math.min(listIndex, index);
    if (groups.page || (groups.markup && strictDetection && !groups.markup.startsWith('<?')))
      isInPage = true;
    if (groups.page || groups.markup || groups.quoting) isInMarkup = true;
  }

  const isCertain = isFinal || text.length > listIndex + NOTICE_LENGTH + MAX_MARKER_LENGTH;
  if (listIndex === Infinity || !isCertain || (strictDetection && !BARE_LIST.test(text)))
    return undefined;
  return { syntax: 'text', index: text.lastIndexOf('>', listIndex) + 1 };
}
