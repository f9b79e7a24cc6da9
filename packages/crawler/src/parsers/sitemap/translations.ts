import { getPageKey, isPlainUrl, parseWebUrl } from '@mapmill/urls';
import { Entry } from '../../model/entry.ts';
import { detach } from '../../model/site-text.ts';
import { getCommonLanguage, readLanguageTag } from '../language-tag.ts';
import { MAX_FIELD_LENGTH } from './format-parser.ts';
import type { XmlAttributes } from './xml-reader.ts';

const MAX_LINKS = 500;

/**
 * The `<xhtml:link hreflang>` elements of one sitemap entry, which usually include the entry
 * itself.
 */
export class Translations {
  readonly #links: { href: string; hreflang: string }[] = [];
  #length = 0;
  #detachedLinks = 0;

  add({ href = '', hreflang }: XmlAttributes): void {
    if (!hreflang || href === '' || this.#links.length === MAX_LINKS) return;
    this.#length += href.length + hreflang.length;
    if (this.#length <= MAX_FIELD_LENGTH) this.#links.push({ href: href.trim(), hreflang });
  }

  /** Copies the links, so that an entry that spans chunks does not retain the previous chunk. */
  detach(): void {
    for (const link of this.#links.slice(this.#detachedLinks)) {
      link.href = detach(link.href);
      link.hreflang = detach(link.hreflang);
    }
    this.#detachedLinks = this.#links.length;
  }

  /** Sets `entry.lang` from the links to the entry itself, and `entry.alternates` from the others. */
  applyTo(entry: Entry, base: URL): void {
    const tagsByHref = new Map<string, string[]>();
    for (const { href, hreflang } of this.#links) {
      const tags = tagsByHref.getOrInsert(href, []);
      const tag = readLanguageTag(hreflang);
      if (tag) tags.push(tag);
    }
    const ownHrefs = tagsByHref.has(entry.loc)
      ? [entry.loc]
      : findVariants(entry.loc, tagsByHref.keys(), base);
    entry.lang = getCommonLanguage(ownHrefs.flatMap((href) => tagsByHref.get(href)!));
    for (const href of ownHrefs) tagsByHref.delete(href);
    for (const [href, tags] of tagsByHref) {
      const alternate = new Entry(href);
      alternate.lang = getCommonLanguage(tags);
      (entry.alternates ??= []).push(alternate);
    }
  }
}

/** The `hrefs` that identify the same page as `loc`. */
function findVariants(loc: string, hrefs: Iterable<string>, base: URL): string[] {
  const { origin } = base;
  const getKey = (href: string) =>
    getPageKey(isPlainUrl(href, origin) ? href : (parseWebUrl(href, base)?.href ?? href));
  const key = getKey(loc);
  return [...hrefs].filter((href) => getKey(href) === key);
}
