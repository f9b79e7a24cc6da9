import { SAXParser } from 'sax';
import { XmlRepair, type RepairedXml } from './xml-repair.ts';

const SAX_OPTIONS = { keepCase: true, noscript: true, position: false, maxBufferLength: Infinity };
const RESET_INTERVAL = 16 * 1024;
/** The number of outermost, and of innermost, open elements that a reset preserves. */
const KEPT_LEVELS = 32;
const MAX_NAME_LENGTH = 100;

export type XmlAttributes = Readonly<Record<string, string>>;

export interface XmlHandler {
  /** The root's depth is 1. */
  open(name: string, attributes: XmlAttributes, depth: number): void;
  /** Every element deeper than `depth` is now closed. `isImplicit`: by an ancestor's closing tag. */
  close(depth: number, isImplicit: boolean): void;
  /** An unmatched closing tag is reported as text. */
  onText(text: string): void;
  /** The source text, before entities are decoded. */
  onMarkup(text: string): void;
}

/**
 * Reads malformed XML in constant memory. sax retains every open element, its attributes and their
 * source chunks, so it is periodically recreated from the names of the open elements.
 */
export class XmlReader implements RepairedXml {
  depth = 0;
  readonly #handler: XmlHandler;
  readonly #repair = new XmlRepair(this);
  #sax: SAXParser;
  #lengthSinceReset = 0;
  #discardedLevels = 0;

  constructor(handler: XmlHandler) {
    this.#handler = handler;
    this.#sax = this.#createSax([]);
  }

  get openName(): string {
    return this.#sax.tag?.name ?? '';
  }

  write(text: string, isFinal: boolean): void {
    this.#repair.write(text, isFinal);
    this.#lengthSinceReset += text.length;
    if (isFinal || this.#lengthSinceReset > RESET_INTERVAL) this.#resetSax();
  }

  writeMarkup(text: string): void {
    this.#handler.onMarkup(text);
    // `join` copies the text, because sax reads a sliced string 20% more slowly than a flat one.
    this.#sax.write([text.slice(0, 1), text.slice(1)].join(''));
  }

  writeCdata(text: string): void {
    this.#sax.flush();
    this.#handler.onText(text);
  }

  #resetSax(): void {
    // This terminates a bare `&name` that sax is still buffering.
    this.#sax.write('<').flush();
    const names = this.#sax.tags.slice(1).map(({ name }) => name.slice(0, MAX_NAME_LENGTH));
    this.#discardedLevels += names.splice(KEPT_LEVELS, names.length - 2 * KEPT_LEVELS).length;
    this.#sax = this.#createSax(names);
    this.#lengthSinceReset = 0;
  }

  #createSax(openNames: string[]): SAXParser {
    const sax = new SAXParser(false, SAX_OPTIONS);
    // sax treats everything after the root as text, but servers do concatenate two documents.
    sax.write(['mapmill-document', ...openNames].map((name) => `<${name}>`).join(''));
    sax.onopentag = ({ name, attributes }) => this.#handler.open(name, attributes, ++this.depth);
    sax.onclosetag = () => {
      if (--this.depth === KEPT_LEVELS + this.#discardedLevels) {
        this.depth = KEPT_LEVELS;
        this.#discardedLevels = 0;
      }
      this.#handler.close(this.depth, sax.tag?.isImplicitlyClosed === true);
    };
    sax.ontext = (text) => this.#handler.onText(text);
    sax.onerror = () => sax.resume();
    return sax;
  }
}

/** The text of an HTML fragment, with tags removed and character references decoded. */
export function extractText(markup: string): string {
  let text = '';
  const sax = new SAXParser(false, SAX_OPTIONS);
  sax.ontext = (chunk) => (text += chunk);
  sax.onerror = () => sax.resume();
  sax.write(`<mapmill-text>${markup}</mapmill-text>`);
  return text;
}
