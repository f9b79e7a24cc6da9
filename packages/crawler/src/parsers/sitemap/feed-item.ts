import { stripWww } from '@mapmill/contracts';
import { Entry } from '../../model/entry.ts';
import { ABSOLUTE_URL, parseWebUrl, trimZeroWidth } from '@mapmill/urls';
import { readLanguageTag } from '../language-tag.ts';
import type { Field } from './elements.ts';
import { extractText, type XmlAttributes } from './xml-reader.ts';

const INLINE_MARKUP = /<(a|b|i|em|strong|span|code|sub|sup)\b[^<>]*>([^<>]*)<\/\1>/gi;

/** The base URL of an element's relative links. */
export function resolveBase(attributes: XmlAttributes, inherited: URL): URL {
  return parseWebUrl(attributes['xml:base']?.trim() ?? '', inherited) ?? inherited;
}

/** Accumulates the fields of an RSS or RDF item, or of an Atom entry. */
export class FeedItem {
  readonly #entry = new Entry();
  readonly #base: URL;
  readonly #isAtom: boolean;
  #origLink: string | undefined;
  #guid: string | undefined;
  #isPermalink: boolean;
  #published: string | undefined;
  #hasSecondLink = false;
  #hasSecondName = false;

  constructor(attributes: XmlAttributes, feedBase: URL, isAtom: boolean) {
    this.#base = resolveBase(attributes, feedBase);
    this.#isAtom = isAtom;
    this.#guid = attributes['rdf:about'];
    this.#isPermalink = !isAtom;
  }

  /** It has the fields of two items, so the markup between them is missing. */
  get isSpliced(): boolean {
    return this.#hasSecondLink && this.#hasSecondName;
  }

  set(field: Field, text: string, attributes: XmlAttributes): void {
    const entry = this.#entry;
    if (field === 'loc') {
      this.#hasSecondLink = entry.loc !== '';
      if (this.#hasSecondLink) return;
      entry.loc = resolve(text, resolveBase(attributes, this.#base));
      entry.lang = readLanguageTag(attributes.hreflang);
    } else if (field === 'title') {
      this.#hasSecondName ||= entry.title !== undefined;
      entry.title ??= this.#decodeTitle(text, attributes.type);
    } else if (field === 'guid') {
      this.#hasSecondName ||= this.#guid !== undefined;
      this.#guid = text;
      this.#isPermalink &&= attributes.isPermaLink?.toLowerCase() !== 'false';
    } else if (field === 'origLink') this.#origLink ??= text;
    else if (field === 'lastmod') entry.lastmod ??= text;
    else this.#published ??= text;
  }

  /** Returns undefined for an item without a page. */
  toEntry(): Entry | undefined {
    const entry = this.#entry;
    const filterAbsolute = (text = '') => (ABSOLUTE_URL.test(text) ? text : '');
    // A feed has an origLink only if its link leads to a click tracker.
    const links = [filterAbsolute(this.#origLink), entry.loc].filter(Boolean);
    const guid = this.#isPermalink || links.length === 0 ? filterAbsolute(this.#guid) : '';
    const [loc, ...fallbacks] = new Set(guid ? [...links, guid] : links);
    if (!loc) return undefined;
    entry.loc = loc;
    if (fallbacks.length > 0) entry.fallbacks = fallbacks;
    entry.lastmod ??= this.#published;
    return entry;
  }

  /** Atom declares whether a title is HTML. RSS does not, and its titles often are. */
  #decodeTitle(text: string, type = ''): string {
    if (!/[&<]/.test(text)) return text;
    if (this.#isAtom) return /^(?:text\/)?html$/.test(type) ? extractText(text) : text;
    return extractText(text.replace(INLINE_MARKUP, '$2').replaceAll('<', '&lt;'));
  }
}

/** An href that cannot be resolved is returned unchanged, and is later counted as invalid. */
function resolve(href: string, base: URL): string {
  const link = trimZeroWidth(href);
  if (ABSOLUTE_URL.test(link)) return link;
  const lacksScheme = stripWww(link).startsWith(`${stripWww(base.host)}/`);
  return parseWebUrl(lacksScheme ? `//${link}` : link, base)?.href ?? link;
}
