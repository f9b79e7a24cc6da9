import type { SitemapViolation } from '@mapmill/contracts';
import { CHANGE_FREQUENCIES, type Entry } from '../../model/entry.ts';
import { isValidHreflang } from '../../model/hreflang.ts';
import { isW3cDate } from '../../model/lastmod.ts';
import { ExampleCounter } from '../../model/example-counter.ts';
import { ABSOLUTE_URL } from '@mapmill/urls';

const NAMESPACE = 'http://www.sitemaps.org/schemas/sitemap/0.9';
/** A character that RFC 3986 does not allow, or a `%` that starts no escape. */
const UNESCAPED = /[^!-~]|["<>\\^`{|}]|%(?![\da-f]{2})/i;
const MAX_LOC_LENGTH = 2048;
const LOC = /<loc>([^<]*)/g;
const BARE_AMPERSAND = /&(?!#?\w+;)/;
const PRIORITY = /^\+?(?:0+(?:\.\d*)?|0*1(?:\.0*)?|\.\d+)$/;

/** Counts a sitemap's violations of the sitemaps.org protocol. */
export class ProtocolCheck {
  readonly violations = new Map<SitemapViolation, ExampleCounter>();
  readonly #url: URL;

  constructor(url: URL) {
    this.#url = url;
  }

  checkNamespace(namespace: string | undefined): void {
    if (namespace !== NAMESPACE) this.#add('no_namespace', this.#url.href);
  }

  /** After parsing, a bare `&` is indistinguishable from an escaped one. */
  checkMarkup(markup: string): void {
    if (!BARE_AMPERSAND.test(markup)) return;
    for (const [, rawLoc = ''] of markup.matchAll(LOC)) {
      const loc = rawLoc.trim();
      if (BARE_AMPERSAND.test(loc) && !UNESCAPED.test(loc)) this.#add('unescaped_url', loc);
    }
  }

  checkEntry({ loc, lastmod, priority, changefreq }: Entry): void {
    if (loc === '') return;
    if (!ABSOLUTE_URL.test(loc)) this.#add('relative_url', loc);
    if (UNESCAPED.test(loc)) this.#add('unescaped_url', loc);
    if (loc.length > MAX_LOC_LENGTH) this.#add('url_too_long', loc);
    if (lastmod !== undefined && !isW3cDate(lastmod)) this.#add('bad_lastmod', loc);
    if (priority !== undefined && !PRIORITY.test(priority)) this.#add('bad_priority', loc);
    if (changefreq !== undefined && !CHANGE_FREQUENCIES.includes(changefreq)) {
      this.#add('bad_changefreq', loc);
    }
  }

  checkHreflang(code: string | undefined): void {
    if (code !== undefined && !isValidHreflang(code)) this.#add('hreflang_error', code);
  }

  #add(violation: SitemapViolation, example: string): void {
    this.violations.getOrInsertComputed(violation, () => new ExampleCounter()).add(example);
  }
}
