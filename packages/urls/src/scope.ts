import { parseSeed, getSiteHost, stripWww, type ResolvedMapOptions } from '@mapmill/contracts';
import { isIpLiteral, isSameSite, isSubdomain } from './sites.ts';
import { ABSOLUTE_URL, parseWebUrl, trimZeroWidth } from './web-url.ts';

const PRIVATE_IP_ADDRESS =
  /^(?:0|10|127|169\.254|172\.(?:1[6-9]|2\d|3[01])|192\.168)\.|^\[(?:::|f[cde])/;
/** Host names reserved for local use or examples, and the placeholders of site generators. */
const DEVELOPMENT_NAME =
  /^[^.]+$|\.(?:localhost|local|localdomain|internal|lan|example|invalid)$|(?:^|\.)example\.(?:com|org|net)$|^(?:www\.)?(?:your|my)-?(?:domain|site|website|url)(?:-?here)?\.(?:com|tld)$/;

/** The hosts whose pages a map lists, and their aliases in the site's documents. */
export class Scope {
  readonly site: URL;
  readonly #includeSubdomains: boolean;
  readonly #aliases: Set<string>;

  constructor(site: URL, options: Pick<ResolvedMapOptions, 'includeSubdomains' | 'hostAliases'>) {
    this.site = site;
    this.#includeSubdomains = options.includeSubdomains;
    this.#aliases = new Set(options.hostAliases.map((alias) => getSiteHost(parseSeed(alias).url)));
  }

  contains(url: URL): boolean {
    return isSameSite(url, this.site) || (this.#includeSubdomains && isSubdomain(url, this.site));
  }

  /** Replaces an alias host with the site's, and removes the default port of the other scheme. */
  resolveAlias(url: URL): URL {
    if (url.host === this.site.host) return url;
    if (this.#aliases.has(getSiteHost(url)) || this.#aliases.has(stripWww(url.hostname))) {
      return replaceOrigin(url, this.site);
    }
    if (url.port !== '80' && url.port !== '443') return url;
    return replaceOrigin(url, new URL(`${url.protocol}//${url.hostname}`));
  }

  /** The URL of an entry, which must be absolute, start with `/` or start with the site's host. */
  parseEntry(loc: string, base: URL): URL | undefined {
    const text = trimZeroWidth(loc);
    const isUsable = text.startsWith('/') || ABSOLUTE_URL.test(text);
    const url = isUsable ? parseWebUrl(text, base) : this.#readWithoutScheme(text, base);
    return url && this.resolveAlias(url);
  }

  /** Whether `url` is on a development or placeholder host, or on the site's host with another port. */
  isPlaceholderHost(url: URL): boolean {
    const { hostname } = url;
    if (isSameSite(url, this.site) || isSubdomain(url, this.site)) return false;
    if (stripWww(hostname) === stripWww(this.site.hostname)) return true;
    const isAddress = isIpLiteral(hostname);
    return (isAddress ? PRIVATE_IP_ADDRESS : DEVELOPMENT_NAME).test(hostname);
  }

  #readWithoutScheme(text: string, base: URL): URL | undefined {
    const url = parseWebUrl(`//${text}`, base);
    return url && this.contains(this.resolveAlias(url)) ? url : undefined;
  }
}

/** The path, query and fragment of `url`, on the origin of `target`. */
export function replaceOrigin({ pathname, search, hash }: URL, target: URL): URL {
  return new URL(target.origin + pathname + search + hash);
}
