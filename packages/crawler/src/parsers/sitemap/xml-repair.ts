import { detach } from '../../model/site-text.ts';

/** The maximum lookahead for the end of one tag, text or CDATA section. */
const MAX_BUFFERED_LENGTH = 64 * 1024;
/** Enough for the end of a comment or a CDATA section that is split between two writes. */
const DELIMITER_LENGTH = 16;

const ENTRY_NAME = '(?:url|sitemap|item|entry)';
const IRREGULAR = new RegExp(
  [
    // A comment, a CDATA section or a declaration
    String.raw`<\s*[!?]`,
    // A quote that may be unclosed
    String.raw`=\s*(?:"(?![^"<]*(?:"|$))|'(?![^'<]*(?:'|$)))`,
    // An entry that starts inside another tag
    String.raw`<${ENTRY_NAME}(?<=(?<brokenTag><[^<>]*)<\w+)[\s>]`,
  ].join('|'),
  'g',
);
const SECTION_START = /<!--|<!\[CDATA\[/iy;
const DECLARATION_END = />|(?=<)/g;
const COMMENT_END = /--!?>/g;
const CDATA_DELIMITER = /\]\]>|<!\[CDATA\[/gi;
const COMPLETE_TAG = /^<(?:[^>=]|=\s*(?:"[^"]*"|'[^']*'|(?![\s"'])))*>/;
const CLOSING_TAG = /^<\/[^>]*>/;
const ENTRY_TAG = new RegExp(String.raw`</?${ENTRY_NAME}[\s>]`);

export interface RepairedXml {
  /** Tags and text, without comments, declarations or CDATA, and with every quote closed. */
  writeMarkup(text: string): void;
  writeCdata(text: string): void;
  /** The name of the innermost open element. */
  readonly openName: string;
}

/**
 * Filters out the constructs that an XML parser would buffer without limit. An unclosed quote or
 * CDATA section would consume the following entries, so it is closed where the markup resumes.
 */
export class XmlRepair {
  readonly #output: RepairedXml;
  #state: 'markup' | 'comment' | 'cdata' = 'markup';
  #text = '';
  #index = 0;

  constructor(output: RepairedXml) {
    this.#output = output;
  }

  write(text: string, isFinal: boolean): void {
    this.#text += text;
    while (this.#readNext(isFinal));
    this.#text = detach(this.#text.slice(this.#index));
    this.#index = 0;
  }

  /** Returns whether there is more to read. */
  #readNext(isFinal: boolean): boolean {
    if (this.#state === 'markup') return this.#readMarkup(isFinal);
    return this.#state === 'comment' ? this.#skipComment() : this.#readCdata(isFinal);
  }

  #readMarkup(isFinal: boolean): boolean {
    const found = this.#find(IRREGULAR, this.#index);
    if (!found) return this.#bufferLastToken(isFinal);
    if (found[0].startsWith('=')) {
      this.#closeQuote(found.index, this.#text.indexOf('<', found.index));
      return true;
    }

    const brokenTag = found.groups?.brokenTag;
    this.#emit(found.index - (brokenTag?.length ?? 0), 'markup');
    if (brokenTag) {
      // `IRREGULAR` has a lookbehind, so the malformed tag must be removed from `#text`.
      this.#text = this.#text.slice(found.index);
      this.#index = 0;
      return true;
    }
    const section = this.#find(SECTION_START, this.#index)?.[0];
    if (section) {
      this.#index += section.length;
      this.#state = section === '<!--' ? 'comment' : 'cdata';
      return true;
    }
    const end = this.#find(DECLARATION_END, this.#index + 1);
    if (!end) return this.#bufferLastToken(false);
    this.#index = end.index + end[0].length;
    return true;
  }

  /**
   * Closes the quote after `equalsIndex`, which is still open at `end`, where the next tag starts.
   */
  #closeQuote(equalsIndex: number, end: number): void {
    const start = this.#text.lastIndexOf('<', equalsIndex);
    if (start < this.#index || COMPLETE_TAG.test(this.#text.slice(start, end))) {
      return this.#emit(end, 'markup');
    }
    this.#emit(start, 'markup');
    const value = this.#text.slice(equalsIndex, end);
    const closed = value.replace(/\s?\/?>/, `${/["']/.exec(value)![0]}$&`);
    const tag = this.#text.slice(start, equalsIndex) + closed;
    if (COMPLETE_TAG.test(tag)) this.#output.writeMarkup(tag);
    this.#index = end;
  }

  #bufferLastToken(isFinal: boolean): false {
    const start = this.#text.lastIndexOf('<');
    const previous = this.#text.lastIndexOf('<', start - 1);
    const followsBrokenTag =
      previous >= this.#index && this.#text.lastIndexOf('>', start) < previous;
    const isUndecided = followsBrokenTag && !isFinal && !this.#text.includes('>', start);
    this.#emit(isUndecided ? previous : start, 'markup');
    const token = this.#text.slice(this.#index);
    if (isFinal || token.length > MAX_BUFFERED_LENGTH) {
      if (!token.startsWith('<') || COMPLETE_TAG.test(token)) this.#output.writeMarkup(token);
      this.#index = this.#text.length;
    } else {
      // A closing tag is not buffered, so that its entry is emitted immediately.
      this.#emit(this.#index + (CLOSING_TAG.exec(token)?.[0].length ?? 0), 'markup');
    }
    return false;
  }

  #skipComment(): boolean {
    const end = this.#find(COMMENT_END, this.#index);
    if (end) return this.#resumeMarkupAt(end.index + end[0].length);
    this.#index = Math.max(this.#index, this.#text.length - DELIMITER_LENGTH);
    return false;
  }

  #readCdata(isFinal: boolean): boolean {
    const delimiter = this.#find(CDATA_DELIMITER, this.#index);
    if (delimiter?.[0] === ']]>') {
      this.#emit(delimiter.index, 'cdata');
      return this.#resumeMarkupAt(delimiter.index + ']]>'.length);
    }
    const content = this.#text.slice(this.#index, delimiter?.index);
    if (!delimiter && !isFinal && content.length <= MAX_BUFFERED_LENGTH) return false;

    // Another section starts, or the lookahead has no end delimiter, so this section may be
    // unclosed.
    const markupIndex = indexOfMarkup(content, this.#output.openName);
    if (markupIndex !== -1) {
      this.#emit(this.#index + markupIndex, 'cdata');
      return this.#resumeMarkupAt(this.#index);
    }
    this.#emit(delimiter ? delimiter.index + 1 : this.#text.length - DELIMITER_LENGTH, 'cdata');
    return delimiter !== null;
  }

  #resumeMarkupAt(index: number): true {
    this.#state = 'markup';
    this.#index = index;
    return true;
  }

  /** Writes the text up to `end` to the output. */
  #emit(end: number, kind: 'markup' | 'cdata'): void {
    if (end <= this.#index) return;
    this.#output[kind === 'markup' ? 'writeMarkup' : 'writeCdata'](
      this.#text.slice(this.#index, end),
    );
    this.#index = end;
  }

  #find(pattern: RegExp, from: number): RegExpExecArray | null {
    pattern.lastIndex = from;
    return pattern.exec(this.#text);
  }
}

/** The index at which the document's tags resume in an unclosed CDATA section inside `parent`. */
function indexOfMarkup(content: string, parent: string): number {
  const entryIndex = content.search(ENTRY_TAG);
  const closeIndex = content.indexOf(`</${parent}>`);
  // An Atom `<summary>` may validly contain an HTML `<summary>`.
  if (closeIndex === -1 || content.lastIndexOf(`<${parent}`, closeIndex) !== -1) return entryIndex;
  return entryIndex === -1 ? closeIndex : Math.min(entryIndex, closeIndex);
}
