/** The values of `changefreq`, the most common first. */
export const CHANGE_FREQUENCIES = [
  'weekly',
  'daily',
  'monthly',
  'yearly',
  'always',
  'hourly',
  'never',
];

/**
 * An entry of a sitemap, feed or inventory, or a link of a page, as published. Its strings may be
 * slices of a chunk. It is a class because V8 pretenures the objects of a literal once some have
 * survived in a buffer, and pretenured objects retain their chunks long after use.
 */
export class Entry {
  loc: string;
  title: string | undefined;
  lastmod: string | undefined;
  changefreq: string | undefined;
  priority: string | undefined;
  /** The language that the site declares for `loc` with hreflang. */
  lang: string | undefined;
  /** A feed item's other URLs, in order of preference. `loc` may be a click tracker's URL. */
  fallbacks: string[] | undefined;
  /** Every link to it on the page has `rel="nofollow"`. */
  nofollow: boolean | undefined;
  /** A sitemap entry's hreflang alternates, other than the entry itself. */
  declare alternates?: Entry[];
  /** Only `<link rel="next|prev">` or an `onclick` refers to it, so only a crawl uses it. */
  declare isCrawlOnly?: boolean;

  constructor(loc = '') {
    this.loc = loc;
  }
}
