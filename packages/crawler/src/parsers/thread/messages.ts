// Messages between the main thread and the parser thread. Structured cloning drops classes and is
// slow for many small strings, so entries are packed into one string.
import type { SitemapViolation, SitemapFormat } from '@mapmill/contracts';
import { Entry } from '../../model/entry.ts';
import type { ExampleCounter } from '../../model/example-counter.ts';
import type { PageParseOptions } from '../html/parse-page.ts';
import type { SitemapParser, SitemapParserOptions } from '../sitemap/sitemap-parser.ts';

/** The next text of a document, or its end. `isInputComplete` is false for truncated input. */
export type SitemapInput = string | { isInputComplete: boolean };

/** The entries in one chunk of a sitemap, and the parser's state after it. */
export interface ParsedSitemap<Entries = Entry[]> {
  pages: Entries;
  sitemaps: string[];
  textLength: number;
  format: SitemapFormat | null;
  needsInput: boolean;
  /** Set for the end of the document. */
  end?: {
    isComplete: boolean;
    exceededLimit: string | undefined;
    nextPage: string | undefined;
    lostEntries: number;
    violations: Map<SitemapViolation, Pick<ExampleCounter, 'count' | 'examples'>>;
  };
}

export type ThreadRequest =
  /** `history` is the text that is already parsed. Its entries are discarded. */
  | {
      type: 'open';
      id: number;
      options: Omit<SitemapParserOptions, 'base'>;
      base: string;
      history: string[];
    }
  | { type: 'parse'; id: number; input: SitemapInput }
  | { type: 'page'; html: string; url: string; options: Omit<PageParseOptions, 'signal'> }
  | { type: 'close'; id: number };

export function parseSitemapInput(parser: SitemapParser, input: SitemapInput): ParsedSitemap {
  const isText = typeof input === 'string';
  if (isText) parser.write(input);
  const isComplete = !isText && parser.end(input.isInputComplete);
  const { pages, sitemaps } = parser.take();
  const { format, needsInput } = parser;
  if (isText) return { pages, sitemaps, textLength: input.length, format, needsInput };
  const { exceededLimit, nextPage, lostEntries, violations } = parser;
  const end = { isComplete, exceededLimit, nextPage, lostEntries, violations };
  return { pages, sitemaps, textLength: 0, format, needsInput, end };
}

export interface PackedEntries {
  text: string;
  /** For each entry: the length of each text field (-1 if absent), its alternate count, and two lengths for each alternate. */
  lengths: Int32Array;
  /** Keyed by entry index, because few entries have fallbacks. */
  fallbacks: Map<number, string[]>;
}

const ENTRY_FIELD_COUNT = 7;
const ALTERNATE_FIELD_COUNT = 2;

export function packEntries(entries: Entry[]): PackedEntries {
  const alternateCount = entries.reduce(
    (sum, { alternates }) => sum + (alternates?.length ?? 0),
    0,
  );
  const packed: PackedEntries = {
    text: '',
    lengths: new Int32Array(
      entries.length * ENTRY_FIELD_COUNT + alternateCount * ALTERNATE_FIELD_COUNT,
    ),
    fallbacks: new Map(),
  };
  let field = 0;
  function put(value: string | undefined): void {
    packed.lengths[field++] = value === undefined ? -1 : value.length;
    if (value) packed.text += value;
  }
  for (const [index, entry] of entries.entries()) {
    put(entry.loc);
    put(entry.title);
    put(entry.lastmod);
    put(entry.changefreq);
    put(entry.priority);
    put(entry.lang);
    packed.lengths[field++] = entry.alternates?.length ?? 0;
    for (const { loc, lang } of entry.alternates ?? []) {
      put(loc);
      put(lang);
    }
    if (entry.fallbacks) packed.fallbacks.set(index, entry.fallbacks);
  }
  return packed;
}

export function unpackEntries({ text, lengths, fallbacks }: PackedEntries): Entry[] {
  const entries: Entry[] = [];
  let field = 0;
  let end = 0;
  function take(): string | undefined {
    const length = lengths[field++]!;
    return length === -1 ? undefined : text.slice(end, (end += length));
  }
  while (field < lengths.length) {
    const entry = new Entry(take());
    entry.title = take();
    entry.lastmod = take();
    entry.changefreq = take();
    entry.priority = take();
    entry.lang = take();
    for (let remaining = lengths[field++]!; remaining > 0; remaining--) {
      const alternate = new Entry(take());
      alternate.lang = take();
      (entry.alternates ??= []).push(alternate);
    }
    entries.push(entry);
  }
  for (const [index, urls] of fallbacks) entries[index]!.fallbacks = urls;
  return entries;
}
