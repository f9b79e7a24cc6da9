import { isPlainUrl, isRoute, isSubdomain, normalizePath, type Scope } from '@mapmill/urls';

const MAX_SUBDOMAINS = 50;

/** The parts of an entry's URL that may be listed. */
export interface EntryUrl {
  origin: string;
  path: string;
  search: string;
  /** The fragment, if it is a route such as `#/about`. */
  route: string;
  /** The complete URL as the site published it, serialised. */
  published: string;
}

/** Parses the `loc` of entries, and rejects those that are out of scope. */
export class EntryUrlParser {
  readonly subdomains = new Set<string>();
  readonly #scope: Scope;
  /** The origin of the previous entry, which is nearly always that of the next. */
  #origin: string;

  constructor(scope: Scope) {
    this.#scope = scope;
    this.#origin = scope.site.origin;
  }

  parse(loc: string, base: URL): EntryUrl | 'invalid' | 'off_site' {
    const origin = this.#origin;
    if (isPlainUrl(loc, origin)) {
      return { origin, path: loc.slice(origin.length), search: '', route: '', published: loc };
    }

    const url = this.#scope.parseEntry(loc, base);
    if (!url) return 'invalid';
    if (url.origin !== origin && !this.#admitHost(url)) return 'off_site';
    const path = normalizePath(url);
    const route = isRoute(url.hash) ? url.hash : '';
    return { origin: url.origin, path, search: url.search, route, published: url.href };
  }

  #admitHost(url: URL): boolean {
    const hasCapacity = this.subdomains.size < MAX_SUBDOMAINS;
    if (hasCapacity && isSubdomain(url, this.#scope.site)) this.subdomains.add(url.host);
    if (!this.#scope.contains(url)) return false;
    this.#origin = url.origin;
    return true;
  }
}
