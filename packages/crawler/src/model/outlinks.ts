import type { Entry } from './entry.ts';

const MAX_TEXT_LENGTH = 300;
const SEPARATOR = '\0';

export interface Outlink {
  url: string;
  /** The anchor text, not yet cleaned. */
  text: string;
  nofollow: boolean;
  lang: string | undefined;
}

/**
 * A page's links in two strings. They take a fraction of the memory of one object for each link,
 * and unlike substrings they do not keep the page's HTML alive.
 */
export interface PackedOutlinks {
  urls: string;
  texts: string;
  /** The indexes of the nofollow links. */
  nofollow: number[];
  /** The `hreflang` of a link, by index. */
  languages: Record<number, string>;
}

export function toOutlink({ loc, title = '', nofollow = false, lang }: Entry): Outlink {
  return { url: loc, text: title, nofollow, lang };
}

export function packOutlinks(links: readonly Outlink[]): PackedOutlinks | undefined {
  if (links.length === 0) return undefined;
  const nofollow: number[] = [];
  const languages: Record<number, string> = {};
  const texts = links.map(({ text, nofollow: isNofollow, lang }, index) => {
    if (isNofollow) nofollow.push(index);
    if (lang) languages[index] = lang;
    const short =
      text.length > MAX_TEXT_LENGTH ? text.replace(/\s+/g, ' ').slice(0, MAX_TEXT_LENGTH) : text;
    return short.replaceAll(SEPARATOR, ' ');
  });
  const urls = links.map(({ url }) => url).join(SEPARATOR);
  return { urls, texts: texts.join(SEPARATOR), nofollow, languages };
}

export function unpackOutlinks(packed: PackedOutlinks | undefined): Outlink[] {
  if (!packed) return [];
  const texts = packed.texts.split(SEPARATOR);
  const nofollow = new Set(packed.nofollow);
  return packed.urls.split(SEPARATOR).map((url, index) => ({
    url,
    text: texts[index] ?? '',
    nofollow: nofollow.has(index),
    lang: packed.languages[index],
  }));
}

export function getPackedSize(packed: PackedOutlinks | undefined): number {
  return packed ? packed.urls.length + packed.texts.length : 0;
}
