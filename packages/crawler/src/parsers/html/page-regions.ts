import type { Attributes } from './html-tags.ts';

/**
 * The role of an element's text, inferred from its tag, role, class and id.
 * - `boilerplate` is never main content.
 * - `peripheral` is a sidebar or similar. Inside prose it is content, unless it is mostly links.
 * - `menu` is peripheral if it has links, and otherwise may be a restaurant's menu or a manual's title.
 * - `listing` lists posts, and is content on an archive page but not on a post.
 * - `main`, `content` and `article` may contain the main content, in order of precedence.
 */
export type Region =
  | 'boilerplate'
  | 'peripheral'
  | 'menu'
  | 'listing'
  | 'main'
  | 'content'
  | 'article';

const BOILERPLATE_ROLES = new Set(['navigation', 'banner', 'contentinfo', 'search', 'dialog']);

/** Matches class names and ids that have one of `words` between hyphens or underscores. */
const compileNamePattern = (words: string[]) =>
  new RegExp(`(?:^|[\\s_-])(?:${words.join('|')})(?:$|[\\s_-])`);

const BOILERPLATE_NAME = compileNamePattern([
  '(?:related|recent|latest|popular)[_-]?(?:posts|articles|entries|comments|products|news)',
  'last[_-]?(?:updated?|modified|mod)',
  'comments',
  'comment-respond',
  'breadcrumbs?',
  'pagination',
  'pager',
  'post-navigation',
  'prev-next',
  'cookie[_-]?(?:banner|notice|consent|bar)',
  '(?:view|visit|hit)s?[_-]?count(?:er)?',
  'post-views',
  'advert(?:isement)?',
  // MkDocs, MediaWiki, DokuWiki and Doxygen
  'git-revision-date',
  'md-source-file',
  'printfooter',
  'site-?notice',
  'doc-info',
  'titlearea',
]);

const PERIPHERAL_NAME = compileNamePattern([
  '(?:sphinx)?side-?bar\\d?',
  'secondary',
  'nav(?:bar|igation)?',
  'footer',
  'colophon',
  'copyright',
  'site-header',
  'masthead',
  'widget-area',
  'related',
  'toc',
]);

/** Classes that describe a layout or a post's categories, not the element itself. */
const MODIFIER = /(?<=^|\s)(?:has|with|no|is|tag|category|language|highlight|bg|text|btn)-\S*/g;
const NOTE = compileNamePattern([
  '(?:foot)?notes?',
  'admonition',
  'callout',
  'topic',
  'tip',
  'warning',
]);
const MENU = compileNamePattern(['menu']);
const PAGINATION_LINK = compileNamePattern(['next', 'prev(?:ious)?']);
const CONTENT_ID = /^(?:main|content|main-?content|page-content|primary)$/;

interface ParentElement {
  name: string;
  isInProse: boolean;
  isInMain: boolean;
}

/** What an element's `class` and `id` suggest. `isNote` matters only for an `<aside>`. */
interface NameTraits {
  region: Region | undefined;
  isNote: boolean;
  isPaginationLink: boolean;
  isHeader: boolean;
}

/** Classifies the elements of one page. It caches by `class` and `id`, because a page repeats them. */
export class RegionClassifier {
  readonly #traitsByNames = new Map<string, NameTraits>();

  classify(
    name: string,
    attributes: Attributes,
    parent: ParentElement | undefined,
  ): Region | undefined {
    const classes = attributes.get('class') ?? '';
    if (name === 'a') {
      const rel = attributes.get('rel') ?? '';
      const isPaginationLink =
        this.#getTraits(classes, '').isPaginationLink || this.#getTraits(rel, '').isPaginationLink;
      return isPaginationLink ? 'boilerplate' : undefined;
    }
    const { isInMain = false, isInProse = false } = parent ?? {};
    const role = attributes.get('role');
    if (name === 'main' || role === 'main') return 'main';
    if (name === 'article') return 'article';
    if (name === 'nav' || name === 'dialog' || (role && BOILERPLATE_ROLES.has(role)))
      return 'boilerplate';
    if (name === 'footer') {
      return parent?.name === 'blockquote' || parent?.name === 'figure' ? undefined : 'boilerplate';
    }
    if (name === 'header') return isInMain || isInProse ? undefined : 'peripheral';

    // Documentation tools derive a section's id from its heading, which may be "Comments" or "Menu".
    const isSection = (name === 'section' || classes === 'section') && isInMain;
    const id = isSection || name === 'span' ? '' : (attributes.get('id') ?? '');
    const { region, isNote, isHeader } = this.#getTraits(classes, id);
    if (region === 'boilerplate') return region;
    if (name === 'aside' || role === 'complementary') return isNote ? undefined : 'peripheral';
    if (name === 'span') return undefined;
    return region ?? (isHeader && !isInMain ? 'menu' : undefined);
  }

  #getTraits(classes: string, id: string): NameTraits {
    const key = id === '' ? classes : `${classes}\0${id}`;
    let traits = this.#traitsByNames.get(key);
    if (!traits)
      this.#traitsByNames.set(key, (traits = computeTraits(toKebabCase(classes), toKebabCase(id))));
    return traits;
  }
}

function computeTraits(classes: string, id: string): NameTraits {
  const names = `${classes} ${id}`.replace(MODIFIER, '');
  return {
    region: classifyNames(names, id),
    isNote: NOTE.test(names),
    isPaginationLink: PAGINATION_LINK.test(classes),
    isHeader: id === 'header',
  };
}

function classifyNames(names: string, id: string): Region | undefined {
  if (BOILERPLATE_NAME.test(names)) return 'boilerplate';
  if (CONTENT_ID.test(id)) return 'content';
  if (names.includes('wp-block-query')) return 'listing';
  if (PERIPHERAL_NAME.test(names)) return 'peripheral';
  return MENU.test(names) ? 'menu' : undefined;
}

/** `lastUpdated` becomes `last-updated`. */
function toKebabCase(names: string): string {
  return names.replace(/(?<=[a-z])(?=[A-Z])/g, '-').toLowerCase();
}
