import { isFeed } from '@mapmill/contracts';
import { Entry } from '../../model/entry.ts';
import { detach } from '../../model/site-text.ts';
import { parseWebUrl } from '@mapmill/urls';
import { ElementCache, ROOT_FORMATS, type Element, type Field } from './elements.ts';
import { FeedItem, resolveBase } from './feed-item.ts';
import { MAX_FIELD_LENGTH, type ParserOutput, type FormatParser } from './format-parser.ts';
import { Translations } from './translations.ts';
import { XmlReader, type XmlAttributes, type XmlHandler } from './xml-reader.ts';

/** The limit is high because each unclosed entry adds a level. */
const MAX_DEPTH = 110_000;
const MAX_TEXT_BETWEEN_TAGS = 8 * 1024 * 1024;
const ENTRY_END_TAG = /<\/(?:loc|item|entry)>/g;
const FIELDS_OF_ANY_NAMESPACE = new Set<Field>(['lastmod', 'published', 'origLink']);
const MAY_FOLLOW_LOC = new Set(['br', 'description', 'category', 'author', 'enclosure']);
const NO_ATTRIBUTES: XmlAttributes = {};

/** Parses a urlset, an index, or an RSS, RDF or Atom feed, and recovers from malformed XML. */
export class XmlParser implements FormatParser, XmlHandler {
  exceededLimit: string | undefined;
  readonly #output: ParserOutput;
  readonly #reader = new XmlReader(this);
  readonly #elements = new ElementCache();
  #base: URL;
  #lengthSinceTag = 0;
  #isFeed = false;
  #isRootClosed = false;

  // Each depth is that of the open element, or 0 when there is none.
  #rootDepth = 0;
  #entryDepth = 0;
  #fieldDepth = 0;
  /** An element inside an entry that is not one of its fields, such as an image. */
  #foreignDepth = 0;
  /** An element with an entry's name, inside a foreign element. */
  #innerEntryDepth = 0;
  #foreignHasLoc = false;

  #entryElement: Element | undefined;
  #entry = new Entry();
  #translations: Translations | undefined;
  /** Replaces `#entry` in a feed. */
  #item: FeedItem | undefined;
  #isLocMalformed = false;
  #field: Field = 'loc';
  #fieldAttributes = NO_ATTRIBUTES;
  #text = '';

  constructor(output: ParserOutput, base: URL) {
    this.#output = output;
    this.#base = base;
  }

  write(text: string): void {
    this.#lengthSinceTag += text.length;
    this.#reader.write(text, false);
    this.#text = detach(this.#text);
    this.#translations?.detach();
    if (this.#reader.depth > MAX_DEPTH) {
      this.exceededLimit = `its elements nest more than ${MAX_DEPTH} deep`;
    } else if (this.#lengthSinceTag > MAX_TEXT_BETWEEN_TAGS) {
      this.exceededLimit = `it has more than ${MAX_TEXT_BETWEEN_TAGS} characters without a tag`;
    }
  }

  end(): boolean {
    this.#reader.write('', true);
    return this.#isRootClosed && this.#entryDepth === 0;
  }

  open(name: string, attributes: XmlAttributes, depth: number): void {
    this.#lengthSinceTag = 0;
    const element = this.#elements.get(name);
    if (this.#entryDepth === 0) this.#openOutsideEntry(element, attributes, depth);
    else if (this.#item) this.#openInItem(this.#item, element, attributes, depth);
    else this.#openInEntry(element, attributes, depth);
  }

  close(depth: number, isImplicit: boolean): void {
    if (depth < this.#fieldDepth) this.#finishField();
    if (depth < this.#innerEntryDepth) this.#innerEntryDepth = 0;
    if (depth < this.#foreignDepth) {
      // The foreign element was truncated, and contains the remainder of another entry.
      if (isImplicit && this.#foreignHasLoc) this.#output.lostEntries += 1;
      this.#closeForeign();
    }
    if (depth < this.#entryDepth) {
      this.#emitEntry(true);
      this.#entryDepth = 0;
      // A fragment has entries and no root.
      if (this.#rootDepth === 0) this.#isRootClosed = true;
    }
    if (depth < this.#rootDepth) {
      this.#rootDepth = 0;
      this.#isRootClosed = true;
    }
  }

  onText(text: string): void {
    if (this.#fieldDepth > 0) {
      this.#text += text.slice(0, MAX_FIELD_LENGTH - this.#text.length);
    } else if (this.#entryDepth === 0 && this.#rootDepth > 0 && text.length >= '</loc>'.length) {
      this.#output.lostEntries += text.match(ENTRY_END_TAG)?.length ?? 0;
    }
  }

  onMarkup(text: string): void {
    this.#output.protocol?.checkMarkup(text);
  }

  #openOutsideEntry(element: Element, attributes: XmlAttributes, depth: number): void {
    if (this.#isEntry(element)) return this.#startEntry(element, attributes, depth);
    const format = ROOT_FORMATS.get(element.local);
    if (format) {
      this.#output.format ??= format;
      this.#isFeed = isFeed(format);
      this.#rootDepth = depth;
      this.#isRootClosed = false;
      const namespace =
        attributes[element.prefix ? `xmlns:${element.prefix.slice(0, -1)}` : 'xmlns'];
      if (!this.#isFeed) this.#output.protocol?.checkNamespace(namespace);
    }
    if (!this.#isFeed) {
      if (element.name !== 'loc' || depth !== this.#rootDepth + 1) return;
      this.#startEntry(element, attributes, depth);
      this.#startField('loc', depth);
    } else if (format || element.local === 'channel') {
      this.#base = resolveBase(attributes, this.#base);
    } else if (element.local === 'link' && getRelation(attributes) === 'next') {
      const base = resolveBase(attributes, this.#base);
      this.#output.nextPage ??= parseWebUrl(attributes.href?.trim() ?? '', base)?.href;
    }
  }

  #openInEntry(element: Element, attributes: XmlAttributes, depth: number): void {
    const field = element.sitemapField;
    const isOwn = this.#isOwn(element);
    if (this.#fieldDepth > 0) this.#interruptField(element, field);
    if (this.#foreignDepth > 0) {
      if (element.local === 'title' && element.prefix.startsWith('n'))
        this.#startField('title', depth);
      if (element.name === this.#entryElement?.name) this.#innerEntryDepth = depth;
      if (field !== 'loc' || !isOwn) return;
      this.#foreignHasLoc = true;
      if (depth !== this.#innerEntryDepth + 1) return;
      // The foreign element and its entry are both unclosed, so this `loc` starts the next entry.
      this.#closeForeign();
    }
    if (field && isOwn) {
      if (field === 'loc' && this.#entry.loc !== '') this.#emitEntry(false);
      this.#startField(field, depth);
    } else if (isOwn && this.#isEntry(element)) {
      this.#emitEntry(false);
      this.#startEntry(element, attributes, depth);
    } else if (element.local === 'link') {
      this.#output.protocol?.checkHreflang(attributes.hreflang);
      (this.#translations ??= new Translations()).add(attributes);
    } else if (!ROOT_FORMATS.has(element.local)) {
      this.#foreignDepth = depth;
    }
  }

  #openInItem(item: FeedItem, element: Element, attributes: XmlAttributes, depth: number): void {
    const field = element.feedField;
    const isItem = element.name === this.#entryElement?.name;
    // A title may contain markup. Any other field ends at the next opening tag.
    if (this.#fieldDepth > 0 && this.#field === 'title' && !field && !isItem) return;
    if (this.#fieldDepth > 0) this.#interruptField(element, field);

    if (isItem) {
      this.#closeForeign();
      this.#emitEntry(false);
      this.#startEntry(element, attributes, depth);
    } else if (this.#foreignDepth > 0) {
      this.#foreignHasLoc ||= field === 'loc';
    } else if (field === 'loc' && attributes.href !== undefined) {
      if (getRelation(attributes) === 'alternate')
        item.set('loc', attributes.href.trim(), attributes);
    } else if (field && (this.#isOwn(element) || FIELDS_OF_ANY_NAMESPACE.has(field))) {
      this.#startField(field, depth);
      this.#fieldAttributes = attributes;
    } else {
      this.#foreignDepth = depth;
    }
  }

  #isEntry({ local }: Element): boolean {
    if (this.#isFeed) return local === 'item' || local === 'entry';
    return local === 'url' || local === 'sitemap';
  }

  #isOwn({ prefix }: Element): boolean {
    return prefix === '' || prefix === this.#entryElement?.prefix;
  }

  #closeForeign(): void {
    this.#foreignDepth = 0;
    this.#foreignHasLoc = false;
  }

  #startEntry(element: Element, attributes: XmlAttributes, depth: number): void {
    this.#output.format ??= element.local === 'sitemap' ? 'index' : 'urlset';
    this.#entryElement = element;
    this.#entryDepth = depth;
    if (this.#isFeed) this.#item = new FeedItem(attributes, this.#base, element.local === 'entry');
  }

  #startField(field: Field, depth: number): void {
    this.#field = field;
    this.#fieldDepth = depth;
    this.#text = '';
  }

  /**
   * A `loc` may be unclosed before another field. Any other tag is an unescaped `<`, or a splice.
   */
  #interruptField(next: Element, nextField: Field | undefined): void {
    const isSibling = nextField
      ? nextField !== 'loc'
      : !this.#isOwn(next) || MAY_FOLLOW_LOC.has(next.local);
    this.#isLocMalformed ||= this.#field === 'loc' && !isSibling;
    this.#finishField();
  }

  #finishField(): void {
    this.#fieldDepth = 0;
    const field = this.#field;
    let text = this.#text.trim();
    // `XmlReader` reports a misspelt closing tag as text.
    if (field !== 'title' && text.endsWith('>')) text = text.split('</', 1)[0]!.trimEnd();
    if (field === 'loc') text = joinLines(text);
    if (this.#item) return this.#item.set(field, text, this.#fieldAttributes);

    const entry = this.#entry;
    if (field === 'loc') entry.loc ||= text;
    else if (field === 'lastmod') entry.lastmod ??= text;
    else if (field === 'changefreq') entry.changefreq ??= text;
    else if (field === 'priority') entry.priority ??= text;
    else entry.title ??= text;
  }

  /** `isClosed` is false if the entry is truncated by the start of the next one. */
  #emitEntry(isClosed: boolean): void {
    const output = this.#output;
    const item = this.#item;
    const entry = item ? item.toEntry() : this.#entry;
    if (this.#isLocMalformed || item?.isSpliced || (!entry && !isClosed)) output.lostEntries += 1;
    if (entry && !this.#isLocMalformed) {
      if (!item) output.protocol?.checkEntry(entry);
      this.#translations?.applyTo(entry, this.#base);
      if (this.#entryElement?.local === 'sitemap') output.sitemaps.push(entry.loc);
      else output.pages.push(entry);
    }
    this.#entry = new Entry();
    this.#item = undefined;
    this.#translations = undefined;
    this.#isLocMalformed = false;
  }
}

function getRelation({ rel = 'alternate' }: XmlAttributes): string {
  return rel.trim().toLowerCase();
}

/** Editors wrap a long URL over indented lines. */
function joinLines(loc: string): string {
  if (!loc.includes('\n')) return loc;
  return loc
    .split('\n')
    .map((line) => line.trim())
    .join('');
}
