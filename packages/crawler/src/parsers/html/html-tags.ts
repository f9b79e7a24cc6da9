import { decodeHTML, decodeHTMLAttribute } from 'entities/decode';
import { Tokenizer, type TokenizerCallbacks } from 'htmlparser2';
import { yieldToEventLoop, shouldYield } from '@mapmill/concurrency';

const SLICE_LENGTH = 64 * 1024;
export const ABORT_CHECK_INTERVAL = 4 * SLICE_LENGTH;

export interface SchedulingOptions {
  /** The group whose share of the event loop the parser uses. */
  yieldGroup?: string | undefined;
  /** Once it is aborted, the parser stops at the next multiple of 256 kB and returns what it has. */
  signal?: AbortSignal | undefined;
}

export interface Attributes {
  /** `name` is in lower case. */
  get(name: string): string | undefined;
}

/** `attributes` is valid only during the call. Text still has its character references. */
export interface TagHandler {
  open(name: string, attributes: Attributes, isInSvg: boolean): void;
  close(name: string): void;
  onText(rawText: string): void;
}

export function decodeText(rawText: string): string {
  return rawText.includes('&') ? decodeHTML(rawText) : rawText;
}

/** Calls `handler` for each tag and text. htmlparser2's `Parser` is quadratic in nesting depth. */
export async function walkTags(
  html: string,
  handler: TagHandler,
  { yieldGroup, signal }: SchedulingOptions = {},
): Promise<void> {
  // Without `decodeEntities`, the tokenizer skips text quickly. Without `recognizeSelfClosing`, the
  // rest of the page after `<title/>` would be text.
  const options = { decodeEntities: false, recognizeSelfClosing: true };
  const tokenizer = new Tokenizer(options, new TagAssembler(html, handler));
  for (let start = 0; start < html.length; start += SLICE_LENGTH) {
    if (start > 0 && start % ABORT_CHECK_INTERVAL === 0 && signal?.aborted) return;
    while (shouldYield(yieldGroup)) await yieldToEventLoop(yieldGroup);
    tokenizer.write(html.slice(start, start + SLICE_LENGTH));
  }
  tokenizer.end();
}

/** Assembles tags from the tokenizer's offsets. Attribute values are sliced only on access. */
class TagAssembler implements TokenizerCallbacks, Attributes {
  readonly #html: string;
  readonly #handler: TagHandler;
  #name = '';
  /** Four for each attribute: the start and end of its name, and of its value. */
  readonly #offsets: number[] = [];
  #offsetCount = 0;
  #svgDepth = 0;
  /** Depth inside `<template>` elements, whose content is not part of the document. */
  #templateDepth = 0;

  constructor(html: string, handler: TagHandler) {
    this.#html = html;
    this.#handler = handler;
  }

  get(name: string): string | undefined {
    const offsets = this.#offsets;
    for (let index = 0; index < this.#offsetCount; index += 4) {
      const start = offsets[index]!;
      const end = offsets[index + 1]!;
      if (end - start !== name.length || this.#sliceLowerCase(start, end) !== name) continue;
      const value = this.#html.slice(offsets[index + 2], offsets[index + 3]);
      return value.includes('&') ? decodeHTMLAttribute(value) : value;
    }
    return undefined;
  }

  onopentagname(start: number, end: number): void {
    this.#name = this.#sliceLowerCase(start, end);
    this.#offsetCount = 0;
  }

  onattribname(start: number, end: number): void {
    const index = this.#offsetCount;
    this.#offsets[index] = start;
    this.#offsets[index + 1] = end;
    this.#offsets[index + 2] = 0;
    this.#offsets[index + 3] = 0;
    this.#offsetCount += 4;
  }

  /** It is called twice for a value that spans two slices of the page. */
  onattribdata(start: number, end: number): void {
    this.#offsets[this.#offsetCount - 2] ||= start;
    this.#offsets[this.#offsetCount - 1] = end;
  }

  onopentagend(): void {
    if (this.#name === 'template') {
      const isShadowRoot = this.#templateDepth === 0 && this.get('shadowrootmode') !== undefined;
      if (!isShadowRoot) this.#templateDepth += 1;
    }
    if (this.#templateDepth > 0) return;
    this.#handler.open(this.#name, this, this.#svgDepth > 0);
    if (this.#name === 'svg') this.#svgDepth += 1;
  }

  onselfclosingtag(): void {
    if (this.#templateDepth > 0) return;
    this.#handler.open(this.#name, this, this.#svgDepth > 0);
    // Browsers ignore the slash of `<a href="/" />`, and the text after it is the link's.
    if (this.#name !== 'a') this.#handler.close(this.#name);
  }

  onclosetag(start: number, end: number): void {
    const name = this.#sliceLowerCase(start, end);
    if (this.#templateDepth > 0) {
      if (name === 'template') this.#templateDepth -= 1;
      return;
    }
    if (this.#svgDepth > 0 && name === 'svg') this.#svgDepth -= 1;
    this.#handler.close(name);
  }

  ontext(start: number, end: number): void {
    if (this.#templateDepth === 0) this.#handler.onText(this.#html.slice(start, end));
  }

  isInForeignContext(): boolean {
    return this.#svgDepth > 0;
  }

  onattribend(): void {}
  onattribentity(): void {}
  ontextentity(): void {}
  oncdata(): void {}
  oncomment(): void {}
  ondeclaration(): void {}
  onprocessinginstruction(): void {}
  onend(): void {}

  #sliceLowerCase(start: number, end: number): string {
    return this.#html.slice(start, end).toLowerCase();
  }
}
