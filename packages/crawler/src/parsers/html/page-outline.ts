import type { Attributes, TagHandler } from './html-tags.ts';
import type { PageMetadata } from './page-metadata.ts';
import { findNavigationTargets } from './redirect-stub.ts';

const MAX_TEXT_LENGTH = 2000;
const MAX_HEADINGS = 6;
const MAX_SCRIPT_LENGTH = 8 * 1024;
/** More text than a bot check or a shell has. Text lengths are not counted beyond it. */
export const LONG_TEXT_LENGTH = 3000;
const WORD_BREAK_ELEMENTS = new Set([
  'br',
  'div',
  'p',
  'li',
  'h1',
  'h2',
  'h3',
  'h4',
  'h5',
  'h6',
  'td',
]);
export const PLACEHOLDER_TEXT =
  /^\W*(?:loading(?: \w+){0,2}|please wait|wird geladen|l[aä]dt|chargement|cargando|carregando|загрузка|[^.]{0,60}(?:enable|requires?) javascript[^.]{0,60})(?:\W|&hellip;)*$/i;
const MOUNT_ELEMENTS = new Set(['app-root', 'router-outlet', 'router-view', 'ng-view', 'ui-view']);
const MOUNT_ID =
  /^(?:root|app|q-app|__next|__nuxt|___gatsby|svelte|(?:react|app|vue)[-_]?(?:root|app))$/i;
/** Any other element ends the head, as it does for browsers and for Google. */
const HEAD_ELEMENTS = new Set(
  'html head title base link meta style script noscript template'.split(' '),
);
const NOFOLLOW = /(?:^|[\s,])nofollow(?:[\s,]|$)/i;

export interface Anchor {
  href: string;
  rawText: string;
  /** The `aria-label`, `title` or `alt`, used if the link has no text. */
  label: string | undefined;
  nofollow: boolean;
  isInNoscript: boolean;
}

/** Collects a page's links and structural properties, with unresolved hrefs. */
export class PageOutline implements TagHandler {
  readonly anchors: Anchor[] = [];
  /** Literal URLs that `onclick` attributes assign to `location`. */
  readonly onclickHrefs: string[] = [];
  /** The raw text of the first `<h1>` and `<h2>` elements. */
  readonly headings: string[] = [];
  base: string | undefined;
  lang: string | undefined;
  rawTitle: string | undefined;
  /** The first `MAX_SCRIPT_LENGTH` characters of the inline scripts. */
  inlineScript = '';
  hasExternalScript = false;
  hasForm = false;
  /** It has an element such as `<div id="root"></div>`, for a script to fill. */
  hasEmptyMount = false;
  visibleTextLength = 0;
  /** The length of the visible text outside links. */
  proseLength = 0;
  readonly #metadata: PageMetadata;
  /** The link whose text is being read. */
  #anchor: Anchor | undefined;
  /** The open element whose text is not rendered, and the kind of that text. */
  #hidden: { name: string; kind: 'code' | 'title' | 'other' } | undefined;
  #isInNoscript = false;
  #isInHead = true;
  #isInHeading = false;
  #isInEmptyMount = false;

  constructor(metadata: PageMetadata) {
    this.#metadata = metadata;
  }

  open(name: string, attributes: Attributes, isInSvg: boolean): void {
    this.#isInEmptyMount =
      this.proseLength < LONG_TEXT_LENGTH &&
      (MOUNT_ELEMENTS.has(name) || (name !== 'a' && MOUNT_ID.test(attributes.get('id') ?? '')));
    if (this.#anchor && WORD_BREAK_ELEMENTS.has(name)) this.onText(' ');

    if (this.#isInHead && !this.#isInNoscript) this.#isInHead = HEAD_ELEMENTS.has(name);
    const onclick = attributes.get('onclick');
    if (onclick) {
      for (const href of findNavigationTargets(onclick)) if (href) this.onclickHrefs.push(href);
    }

    switch (name) {
      case 'h1':
      case 'h2':
        this.#isInHeading = this.headings.length < MAX_HEADINGS;
        if (this.#isInHeading) this.headings.push('');
        break;
      case 'a':
        this.#anchor = undefined;
        return this.#addAnchor(
          name,
          attributes,
          attributes.get('href') ?? attributes.get('xlink:href'),
        );
      case 'area':
        return this.#addAnchor(name, attributes, attributes.get('href'));
      case 'frame':
      case 'iframe':
        return this.#addAnchor(name, attributes, attributes.get('src'));
      case 'link':
        return this.#metadata.readLink(attributes, this.#isInHead);
      case 'meta':
        return this.#metadata.readMeta(attributes, this.#isInNoscript);
      case 'script':
        return this.#openScript(attributes);
      case 'img':
        if (this.#anchor) this.#anchor.label ||= attributes.get('alt');
        break;
      case 'title':
        this.#hidden ??= { name, kind: isInSvg || this.rawTitle ? 'other' : 'title' };
        break;
      case 'style':
        this.#hidden ??= { name, kind: 'other' };
        break;
      case 'noscript':
        this.#isInNoscript = true;
        break;
      case 'form':
        this.hasForm = true;
        break;
      case 'base':
        this.base ??= attributes.get('href');
        break;
      case 'html':
        this.lang ??= attributes.get('lang') ?? attributes.get('xml:lang');
        break;
      case 'body':
        this.#addScript(attributes.get('onload') ?? '');
    }
  }

  close(name: string): void {
    this.hasEmptyMount ||= this.#isInEmptyMount;
    if (name === 'h1' || name === 'h2') this.#isInHeading = false;
    if (name === 'a') this.#anchor = undefined;
    else if (name === 'noscript') this.#isInNoscript = false;
    else if (name === this.#hidden?.name || name === 'svg') this.#hidden = undefined;
    else if (this.#anchor && WORD_BREAK_ELEMENTS.has(name)) this.onText(' ');
  }

  onText(rawText: string): void {
    if (this.#hidden) {
      if (this.#hidden.kind === 'code') this.#addScript(rawText);
      if (this.#hidden.kind === 'title') this.rawTitle = (this.rawTitle ?? '') + rawText;
      return;
    }
    if (this.proseLength < LONG_TEXT_LENGTH && !this.#isInNoscript) {
      const text = rawText.trim();
      this.visibleTextLength += text.length;
      if (!this.#anchor) this.proseLength += text.length;
      this.#isInEmptyMount &&= text === '' || PLACEHOLDER_TEXT.test(text);
    }
    if (this.#isInHeading && this.headings.at(-1)!.length < MAX_TEXT_LENGTH) {
      this.headings[this.headings.length - 1] += rawText;
    }
    if (this.#anchor && this.#anchor.rawText.length < MAX_TEXT_LENGTH) {
      this.#anchor.rawText += rawText;
    }
  }

  #addAnchor(name: string, attributes: Attributes, href: string | undefined): void {
    // Rails and similar frameworks submit such a link with the method in `data-method`.
    const method = attributes.get('data-method') ?? attributes.get('data-turbo-method');
    if (!href || (method && /^(?:post|put|patch|delete)$/i.test(method))) return;
    const rel = attributes.get('rel');
    const anchor: Anchor = {
      href: href.trim(),
      rawText: '',
      label: attributes.get('aria-label') || attributes.get('title') || attributes.get('alt'),
      nofollow: rel !== undefined && NOFOLLOW.test(rel),
      isInNoscript: this.#isInNoscript,
    };
    this.anchors.push(anchor);
    const hreflang = attributes.get('hreflang');
    if (hreflang) this.#metadata.addAnchorLanguage(anchor.href, hreflang);
    if (name === 'a') this.#anchor = anchor;
  }

  #openScript(attributes: Attributes): void {
    const isCode = !/json/i.test(attributes.get('type') ?? '');
    const source = attributes.get('src');
    this.#hidden ??= { name: 'script', kind: isCode ? 'code' : 'other' };
    if (!source || !isCode) return;
    this.hasExternalScript = true;
    this.#metadata.addAsset(source);
  }

  #addScript(code: string): void {
    this.inlineScript += code.slice(0, MAX_SCRIPT_LENGTH - this.inlineScript.length);
  }
}
