import type { SitemapViolation, SitemapFormat } from '@mapmill/contracts';
import type { Entry } from '../../model/entry.ts';
import type { ExampleCounter } from '../../model/example-counter.ts';
import type { ParserOutput, FormatParser } from './format-parser.ts';
import { MAX_PREAMBLE_LENGTH, findStart } from './find-start.ts';
import { ProtocolCheck } from './protocol-check.ts';
import { TextParser } from './text-parser.ts';
import { XmlParser } from './xml-parser.ts';

export interface SitemapParserOptions {
  /** The document's URL, after redirects. */
  base: URL;
  /** The text is probably a page or an error message. */
  strictDetection: boolean;
  /** Whether to collect `violations`. */
  checksProtocol: boolean;
  /** The group whose share of the event loop `parseSitemap` uses. */
  yieldGroup?: string | undefined;
}

/** Parses a document in any sitemap format into entries. It does no I/O and never throws. */
export class SitemapParser {
  readonly #options: SitemapParserOptions;
  readonly #output: ParserOutput;
  #parser: FormatParser | undefined;
  #preamble = '';
  #nextSearchLength = 0;

  constructor(options: SitemapParserOptions) {
    this.#options = options;
    this.#output = {
      format: null,
      pages: [],
      sitemaps: [],
      nextPage: undefined,
      lostEntries: 0,
      protocol: options.checksProtocol ? new ProtocolCheck(options.base) : undefined,
    };
  }

  /** The absolute URL of a feed's `rel="next"` link. */
  get nextPage(): string | undefined {
    return this.#output.nextPage;
  }

  /** The number of entries that were too malformed to parse. */
  get lostEntries(): number {
    return this.#output.lostEntries;
  }

  /** The violations of the sitemap protocol. Empty without `checksProtocol`. */
  get violations(): Map<SitemapViolation, ExampleCounter> {
    return this.#output.protocol?.violations ?? new Map<SitemapViolation, ExampleCounter>();
  }

  /** Null until the text is recognized as a sitemap. */
  get format(): SitemapFormat | null {
    return this.#output.format;
  }

  /** The limit that stopped the parser, as a clause. */
  get exceededLimit(): string | undefined {
    return this.#parser?.exceededLimit;
  }

  /** Whether further input can change the result. */
  get needsInput(): boolean {
    return this.#parser ? !this.exceededLimit : this.#preamble.length < MAX_PREAMBLE_LENGTH;
  }

  write(text: string): void {
    if (!this.needsInput) return;
    if (this.#parser) return this.#parser.write(text);
    this.#preamble += text;
    // Geometric search intervals keep the total cost linear for very small chunks.
    if (this.#preamble.length >= this.#nextSearchLength)
      this.#start(this.#preamble.length >= MAX_PREAMBLE_LENGTH);
  }

  /** `isInputComplete` is false for truncated input. Returns whether the document is complete. */
  end(isInputComplete: boolean): boolean {
    if (!this.#parser) this.#start(true);
    return this.#parser?.end(isInputComplete && !this.exceededLimit) ?? false;
  }

  /** Returns the entries parsed since the previous call. */
  take(): { pages: Entry[]; sitemaps: string[] } {
    const { pages, sitemaps } = this.#output;
    this.#output.pages = [];
    this.#output.sitemaps = [];
    return { pages, sitemaps };
  }

  #start(isFinal: boolean): void {
    const start = findStart(this.#preamble, {
      isFinal,
      strictDetection: this.#options.strictDetection,
    });
    this.#nextSearchLength = Math.min(MAX_PREAMBLE_LENGTH, this.#preamble.length * 1.25);
    if (!start) return;
    this.#parser =
      start.syntax === 'xml'
        ? new XmlParser(this.#output, this.#options.base)
        : new TextParser(this.#output);
    this.#parser.write(this.#preamble.slice(start.index));
    this.#preamble = '';
  }
}
