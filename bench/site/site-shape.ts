/** Parameters of a generated site with sitemaps. Generation is deterministic. */
export interface SiteShape {
  documents: number;
  entriesEach: number;
  latencyMs: number;
  gzip?: boolean;
  https?: boolean;
  /** Long paths in Cyrillic and Japanese, published unescaped. */
  nonAscii?: boolean;
  /** Twelve hreflang alternates and a video in every entry. */
  heavyMarkup?: boolean;
  /** Entries contain only their `loc`. */
  bareEntries?: boolean;
  /** Entries repeat after this many pages. */
  distinctPages?: number;
  /** `Disallow` lines, a tenth of them with wildcards. None matches a page. */
  robotsRules?: number;
  /** Number of copies of the site, each on a separate loopback address. */
  copies?: number;
}

/** A site whose pages are found by following links. */
export interface WikiShape {
  articles: number;
  latencyMs: number;
  /** It also has a sitemap, with the errors that `getSitemapErrors` lists. */
  hasSitemapErrors?: boolean;
  /** Each article has 100 links and little other text, so that a large site fits in memory. */
  isLinksOnly?: boolean;
  https?: boolean;
}

/** A Sphinx manual with an `objects.inv` and no sitemap. */
export interface ManualShape {
  chapters: number;
  /** Includes the chapter's index page. */
  pagesPerChapter: number;
  latencyMs: number;
}

/** A client-rendered React app without a sitemap. */
export interface AppShape {
  routes: number;
  latencyMs: number;
}

export type AnyShape = AppShape | SiteShape | WikiShape | ManualShape;

export const DOCS: SiteShape = { documents: 2, entriesEach: 150, latencyMs: 30 };
export const BLOG: SiteShape = { documents: 200, entriesEach: 500, latencyMs: 100 };
export const SHOP: SiteShape = { documents: 20, entriesEach: 50_000, latencyMs: 30, gzip: true };
export const SMALL_SITES: SiteShape = {
  documents: 1,
  entriesEach: 50,
  latencyMs: 100,
  bareEntries: true,
  copies: 2000,
};
export const WIKI: WikiShape = { articles: 10_000, latencyMs: 0 };
export const FAR_WIKI: WikiShape = { articles: 3000, latencyMs: 100 };
export const APP: AppShape = { routes: 300, latencyMs: 0 };
export const MANUAL: ManualShape = { chapters: 20, pagesPerChapter: 25, latencyMs: 100 };

const SECTIONS = ['tools', 'paint', 'timber', 'lights', 'garden', 'tiles', 'storage'];
const KINDS = ['brass', 'folding', 'matt', 'cordless', 'pine', 'heavy', 'round', 'slim', 'rustic'];
const PRODUCTS = ['hinge', 'ladder', 'bucket', 'drill', 'shelf', 'lantern', 'trowel', 'clamp'];
const LONG_SECTION = 'каталог/товары-для-дома-и-сада/キッチン用品・食器・調理器具';

export function pageCount(shape: SiteShape): number {
  return shape.distinctPages ?? shape.documents * shape.entriesEach;
}

/** The path of a page as it appears in the sitemap. */
export function pagePath(shape: SiteShape, page: number): string {
  const pick = (words: string[]) => words[page % words.length];
  // An odd multiplier gives each page a unique id that compresses as poorly as a real one.
  const id = (Math.imul(page + 1, 0x85ebca6b) >>> 0).toString(36);
  const section = shape.nonAscii ? `${pick(SECTIONS)}/${LONG_SECTION}` : pick(SECTIONS);
  return `/${section}/${pick(KINDS)}-${pick(PRODUCTS)}-${id}`;
}

/** The `lastmod` of a page, between 2024 and 2026. */
export function getPageDate(page: number): string {
  return new Date(Date.UTC(2024, 0) + ((page * 104_729) % 90_000_000) * 1000).toISOString();
}

/** Lists the manual's Sphinx document names in reading order, starting with the root `index`. */
export function listManualDocuments({ chapters, pagesPerChapter }: ManualShape): string[] {
  const names = Array.from({ length: chapters * pagesPerChapter }, (_, index) => {
    const page = index % pagesPerChapter;
    return `chapter${Math.floor(index / pagesPerChapter)}/${page === 0 ? 'index' : `topic${page}`}`;
  });
  return ['index', ...names];
}

export function getRoutePath(route: number): string {
  return route === 0 ? '/' : `/items/${route}`;
}

export function getArticlePath(page: number): string {
  return `/wiki/${page}`;
}

/** Lists the articles that the sitemap omits (`missing`) and its paths that return 404 (`dead`). */
export function getSitemapErrors({ articles }: WikiShape): { missing: string[]; dead: string[] } {
  const sampledPages = Array.from({ length: articles / 100 }, (_, index) => index * 100 + 50);
  return {
    missing: sampledPages.map(getArticlePath),
    dead: sampledPages.map((page) => getArticlePath(articles + page)),
  };
}
