import { canChangeState, normalizePath, isRoute, type Scope } from '@mapmill/urls';
import type { Downloader } from '../download/downloader.ts';
import type { PathFilter } from '../model/path-filters.ts';
import { normalizeUrl } from '../model/queued-link.ts';

/** Which pages a crawl requests, and under which URL. */
export class FetchRules {
  readonly #downloader: Downloader;
  readonly #scope: Scope;
  readonly #canFetchPath: PathFilter | undefined;

  constructor(downloader: Downloader, scope: Scope, canFetchPath: PathFilter | undefined) {
    this.#downloader = downloader;
    this.#scope = scope;
    this.#canFetchPath = canFetchPath;
  }

  /** Whether `url` should count against `maxPages`. The downloader still applies robots.txt. */
  canFetch(url: URL, isDeclared = false): boolean {
    const scope = this.#scope;
    if (!scope.contains(url) || this.#canFetchPath?.(url.pathname) === false) return false;
    // Whether the rules of another host have arrived yet depends on timing.
    if (url.host === scope.site.host && this.#downloader.policy?.isDisallowed(url.href))
      return false;
    return !canChangeState(url, isDeclared);
  }

  /** A page is fetched under the URL that will be listed, so its check needs no second request. */
  toRequestUrl(url: URL): string {
    if (this.#downloader.job.options.ignoreQueryParameters !== false) return normalizeUrl(url);
    return url.origin + normalizePath(url) + url.search + (isRoute(url.hash) ? url.hash : '');
  }
}
