import type { Link } from '@mapmill/contracts';
import { getPageKey } from '@mapmill/urls';
import { isDeadChain, isRedirectLoop, type PageResult } from '../model/page-record.ts';
import { PackedQueue } from '../state/packed-queue.ts';
import type { PageStore } from '../state/page-store.ts';

const MAX_FALLBACK_URLS = 100_000;

export interface CheckRequest {
  url: string;
  /** The URL as it was published, with its query. It is checked if `url` is dead. */
  fallbackUrl?: string | undefined;
}

/** `checkPages`: buffers links, in order, until their pages have been fetched. */
export class CheckQueue {
  readonly #pages: PageStore;
  readonly #canFetch: (link: Link) => boolean;
  readonly #links = new PackedQueue<{ link: Link; awaitsPage: boolean }>();
  readonly #requestUrls = new PackedQueue<string>();
  readonly #fallbackUrls = new Map<string, string>();

  constructor(pages: PageStore, canFetch: (link: Link) => boolean) {
    this.#pages = pages;
    this.#canFetch = canFetch;
  }

  get requestCount(): number {
    return this.#requestUrls.size;
  }

  readonly setFallbackUrl = (url: string, publishedUrl: string): void => {
    if (this.#fallbackUrls.size < MAX_FALLBACK_URLS) this.#fallbackUrls.set(url, publishedUrl);
  };

  push(link: Link): void {
    const awaitsPage = !this.#getChain(link.url) && this.#canFetch(link);
    this.#links.push({ link, awaitsPage });
    if (awaitsPage) this.#requestUrls.push(link.url);
  }

  /** The next page that a buffered link is waiting for. */
  dequeueRequest(): CheckRequest | undefined {
    for (const url of this.#requestUrls.drain()) {
      if (!this.#getChain(url)) return { url, fallbackUrl: this.#fallbackUrls.get(url) };
    }
    return undefined;
  }

  /** Removes the links up to the first that is waiting for its page or, with `force`, all links. */
  *drain(force: boolean): Generator<Link, void> {
    for (let item = this.#links.peek(); item; item = this.#links.peek()) {
      const { link, awaitsPage } = item;
      const chain = this.#getChain(link.url);
      if (!chain && awaitsPage && !force) return;
      this.#links.shift();
      yield describeLink(link, chain ?? this.#pages.getChain(link.url));
    }
  }

  /** Undefined until every request that decides the link has been processed. */
  #getChain(url: string): PageResult[] | undefined {
    const chain = this.#pages.getChain(url);
    if (chain.length === 0) return undefined;
    const fallbackUrl = this.#fallbackUrls.get(url);
    if (!fallbackUrl || !isDeadChain(chain)) return chain;
    const fallback = this.#pages.getChain(fallbackUrl);
    return fallback.length > 0 ? fallback : undefined;
  }
}

/** Adds the fields of a checked link. `chain` has the page and then the targets of its redirects. */
export function describeLink(link: Link, chain: readonly PageResult[]): Link {
  const [first] = chain;
  const last = chain.at(-1);
  if (!first || !last) return link;
  link.url = first.url;
  if (first.status !== undefined) link.status_code = first.status;
  if (first.error) link.error = first.error;
  if (last.outcome === 'blocked') link.blocked = true;
  if (first.outcome === 'blocked' && (first.status ?? 0) < 400) {
    link.error = 'it responded with a bot check';
  }
  if (chain.some(({ isSoft404 }) => isSoft404)) link.soft_404 = true;
  const redirects = chain.filter(({ redirectUrl }) => redirectUrl);
  if (redirects.length > 0) {
    link.redirects_to = redirects.at(-1)?.redirectUrl;
    link.redirect_chain = redirects.map(({ url, status = 0 }) => ({ url, status_code: status }));
    const isResolved = !last.redirectUrl || isRedirectLoop(chain);
    if (isResolved && last.status !== undefined) link.final_status_code = last.status;
    // A map lists one variant of a page, so the link is the only record of the target's directives.
    if (getPageKey(last.url) === getPageKey(first.url)) {
      const { noindex, canonical } = last.metadata ?? {};
      Object.assign(link, noindex && { noindex }, canonical && { canonical });
    }
  }
  // hreflang takes precedence over the page's `lang`, which templates often get wrong.
  return Object.assign(link, first.metadata, link.lang && { lang: link.lang });
}
