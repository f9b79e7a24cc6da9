import type { Attributes, TagHandler } from './html-tags.ts';
import { RegionClassifier, type Region } from './page-regions.ts';
import { contains, type Range } from './text-ranges.ts';

const MAX_DEPTH = 256;
const MAX_HEADING_COUNT = 6;
const MAX_HEADING_CHUNK_COUNT = 20;
/**
 * Marks a rendered line break, which a newline in the source is not. It is a form feed, because a
 * character outside Latin-1 would double the size of the joined text.
 */
export const LINE_BREAK = '\f';

/** How an element affects the text. Those that authors may leave open are only `break`s. */
type ElementKind = 'block' | 'heading' | 'inline' | 'hidden' | 'break' | 'media';

const ELEMENT_KINDS = new Map(
  Object.entries({
    block:
      'main article section aside nav header footer div form dialog blockquote figure ul ol dl table td p',
    heading: 'h1 h2 h3 h4 h5 h6',
    inline: 'a span',
    hidden: 'script style noscript title iframe',
    break: 'br hr li dt dd tr th pre',
    media: 'img video audio source embed',
  }).flatMap(([kind, names]) => names.split(' ').map((name) => [name, kind as ElementKind])),
);
/** Matches the classes of the body of a WordPress post or page. */
const SINGLE_POST = /(?:^| )(?:single|page)(?: |$)/;
const OTHER_POSTS_HEADING =
  /^(?:(?:recent|latest|related|popular|more|other) (?:posts|articles|stories|news|entries|products)|you (?:may|might) also like|read next)\W*$/i;
const CUSTOM_CONTAINER = /^(?!.*(?:icon|toolbar|search|button|analytics|announcer)).*-/;

export interface TextElement extends Range {
  name: string;
  kind: ElementKind;
  region: Region | undefined;
  isInMain: boolean;
  isInProse: boolean;
  isInLink: boolean;
  hasId: boolean;
  textLength: number;
  linkTextLength: number;
  /** The length of the heading that it starts with, unless that heading is a link. */
  titleLength: number;
}

interface Reference {
  start: number;
  url: string;
}

/** Records a page's text as chunks, and its elements as ranges of chunks. */
export class TextLayout implements TagHandler {
  readonly chunks: string[] = [];
  /** Elements that are not content, such as menus. */
  readonly excluded: TextElement[] = [];
  /** Elements whose markup suggests that they contain the main content. */
  readonly candidates: TextElement[] = [];
  /** The ancestors of `firstHeading`, innermost first. */
  readonly headingAncestors: TextElement[] = [];
  readonly linkBoxes: TextElement[] = [];
  /** The first `<h1>` and `<h2>` elements. */
  readonly headings: TextElement[] = [];
  readonly links: Reference[] = [];
  readonly media: Reference[] = [];
  /** Custom elements, and empty elements with an `id`. */
  readonly containers: Pick<Range, 'start'>[] = [];
  firstHeading: TextElement | undefined;
  textLength = 0;
  linkTextLength = 0;
  readonly #linkChunkIndexes = new Set<number>();
  readonly #stack: TextElement[] = [];
  readonly #openCounts = new Map<string, number>();
  readonly #regions = new RegionClassifier();
  #isSinglePost = false;
  #followsOtherPostsHeading = false;

  open(name: string, attributes: Attributes): void {
    const kind = ELEMENT_KINDS.get(name);
    if (kind === undefined) {
      if (name === 'body') this.#isSinglePost = SINGLE_POST.test(attributes.get('class') ?? '');
      else if (name.includes('-') && CUSTOM_CONTAINER.test(name)) this.#addContainer();
    } else if (kind === 'break') this.chunks.push(LINE_BREAK);
    else {
      if (kind === 'media' || name === 'iframe')
        this.#addReference(this.media, attributes.get('src'));
      if (kind !== 'media') this.#openElement(name, kind, attributes);
    }
  }

  close(name: string): void {
    while (this.#openCounts.get(name) && this.#closeElement() !== name);
  }

  onText(rawText: string): void {
    const element = this.#stack.at(-1);
    if (element?.kind === 'hidden') return;
    if (element?.isInLink) this.#linkChunkIndexes.add(this.chunks.length);
    this.chunks.push(rawText);
    const { length } = rawText.trim();
    this.textLength += length;
    if (element) element.textLength += length;
  }

  /** Closes the elements that are still open at the end of the page. */
  end(): this {
    while (this.#stack.length > 0) this.#closeElement();
    return this;
  }

  getText(ranges: Range[], includesLinkText: boolean): string {
    const included: string[] = [];
    for (const { start, end } of ranges) {
      for (let index = start; index < end; index++) {
        if (includesLinkText || !this.#linkChunkIndexes.has(index))
          included.push(this.chunks[index]!);
      }
    }
    return included.join('');
  }

  /** An empty chunk gives the reference an index inside the current element. */
  #addReference(references: Reference[], url: string | undefined): void {
    if (url !== undefined) references.push({ start: this.chunks.push('') - 1, url });
  }

  #addContainer(): void {
    this.containers.push({ start: this.chunks.push('') - 1 });
  }

  #openElement(name: string, kind: ElementKind, attributes: Attributes): void {
    const isBlock = kind === 'block' || kind === 'heading';
    const openName = this.#stack.at(-1)?.name;
    // As in a browser, a block ends a paragraph, and a cell or link ends the previous one.
    if (openName === 'p' ? isBlock : openName === name && (name === 'td' || name === 'a'))
      this.#closeElement();
    if (this.#stack.length === MAX_DEPTH) return;

    const parent = this.#stack.at(-1);
    const { isInMain = false, isInProse = false, isInLink = false } = parent ?? {};
    const listsOtherPosts =
      this.#followsOtherPostsHeading && (name === 'ul' || name === 'ol' || name === 'div');
    let region: Region | undefined;
    if (listsOtherPosts) region = 'boilerplate';
    else if (kind === 'block' || kind === 'inline')
      region = this.#regions.classify(name, attributes, parent);
    const href = name === 'a' ? attributes.get('href') : undefined;
    this.#stack.push({
      name,
      kind,
      region,
      isInMain: isInMain || region === 'main',
      isInProse: isInProse || name === 'article' || (isInMain && name === 'section'),
      isInLink: isInLink || href !== undefined,
      hasId:
        name === 'main' ||
        ((name === 'div' || name === 'section' || name === 'ul') &&
          attributes.get('id') !== undefined),
      start: this.chunks.length,
      end: 0,
      textLength: 0,
      linkTextLength: 0,
      titleLength: 0,
    });
    this.#openCounts.set(name, (this.#openCounts.get(name) ?? 0) + 1);
    this.#addReference(this.links, href);
    if (!isBlock) return;
    this.#followsOtherPostsHeading = false;
    this.chunks.push(LINE_BREAK);
  }

  /** Closes the innermost element, and returns its name. */
  #closeElement(): string {
    const element = this.#stack.pop()!;
    const { name, kind, region } = element;
    this.#openCounts.set(name, this.#openCounts.get(name)! - 1);
    if (element.hasId && element.textLength === 0) this.#addContainer();
    if (kind === 'block' || kind === 'heading') this.chunks.push(LINE_BREAK);
    element.end = this.chunks.length;
    const parent = this.#stack.at(-1);
    if (name === 'a') this.linkTextLength += element.textLength;
    if (parent) {
      if (kind === 'heading' && parent.textLength === 0 && element.linkTextLength === 0) {
        parent.titleLength = element.textLength;
      }
      parent.textLength += element.textLength;
      parent.linkTextLength += name === 'a' ? element.textLength : element.linkTextLength;
    }

    if (this.#containsFirstHeading(element)) this.headingAncestors.push(element);
    else if (isLinkBox(element)) this.linkBoxes.push(element);
    if (kind === 'heading') this.#addHeading(element);
    if (region === 'main' || region === 'content' || region === 'article')
      this.candidates.push(element);
    else if (this.#isExcluded(element)) this.excluded.push(element);
    return name;
  }

  #addHeading(heading: TextElement): void {
    const { name, start, end } = heading;
    if (name <= 'h2' && this.headings.length < MAX_HEADING_COUNT) this.headings.push(heading);
    if (name === 'h1') this.firstHeading ??= heading;
    else if (end - start < MAX_HEADING_CHUNK_COUNT) {
      this.#followsOtherPostsHeading = OTHER_POSTS_HEADING.test(
        this.getText([heading], true).trim(),
      );
    }
  }

  #containsFirstHeading(element: TextElement): boolean {
    return this.firstHeading !== undefined && contains(element, this.firstHeading);
  }

  #isExcluded(element: TextElement): boolean {
    const { name, region, isInProse, textLength, linkTextLength } = element;
    if (region === undefined) return false;
    // A wrapper of the content may be named after the sidebar that is beside it.
    if (name === 'div' && this.#containsFirstHeading(element) && linkTextLength < textLength / 3)
      return false;
    if (region === 'menu' && linkTextLength === 0) return false;
    if (region === 'listing') return this.#isSinglePost;
    return region === 'boilerplate' || !isInProse || linkTextLength > textLength / 2;
  }
}

/** A heading followed mostly by links, such as a sidebar's "Recent posts" in any language. */
function isLinkBox({ titleLength, textLength, linkTextLength }: TextElement): boolean {
  return titleLength > 0 && linkTextLength > (textLength - titleLength) / 2;
}
