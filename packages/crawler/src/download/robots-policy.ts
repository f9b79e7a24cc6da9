import { FetchError } from '@mapmill/http';
import type { Issue } from '../model/issue.ts';
import { isSameSite } from '@mapmill/urls';
import type { RobotsFile } from './robots-file.ts';
import { compileRules, type RobotsRules } from '../parsers/robots/robots-rules.ts';

const MAX_HOSTS = 1000;
const MAX_CRAWL_DELAY_MS = 60_000;
const DELAY_TOO_LONG = `robots.txt asks for more than ${MAX_CRAWL_DELAY_MS / 1000} s between requests`;

const TOO_MANY_HOSTS: Issue = {
  code: 'robots_failed',
  message: `robots.txt was read for the first ${MAX_HOSTS} hosts only; URLs on the others were omitted.`,
  truncates: 'error',
};

const EXCESSIVE_DELAY: Issue = {
  code: 'robots_failed',
  message: `A ${DELAY_TOO_LONG}, so nothing more was fetched from its host.`,
  truncates: 'error',
};

function getHost(href: string): string {
  const start = href.indexOf('/') + 2;
  return href.slice(start, href.indexOf('/', start));
}

/** `respectRobotsTxt`: the rules of every host that a map fetches from or lists. */
export class RobotsPolicy {
  readonly #userAgent: string;
  readonly #site: URL;
  readonly #fetchFile: (url: URL) => Promise<RobotsFile>;
  readonly #loading = new Map<string, Promise<void>>();
  readonly #rules = new Map<string, RobotsRules>();
  readonly #issues = new Set<Issue>();
  #longestDelayMs = 0;
  #wasInterrupted = false;

  constructor(userAgent: string, site: URL, fetchFile: (url: URL) => Promise<RobotsFile>) {
    this.#userAgent = userAgent;
    this.#site = site;
    this.#fetchFile = fetchFile;
  }

  /** Whether the map was stopped before a host's rules were loaded. */
  get wasInterrupted(): boolean {
    return this.#wasInterrupted;
  }

  /** The effects of the rules on the map so far. */
  *getIssues(): Generator<Issue, void> {
    yield* this.#issues;
    if (this.#longestDelayMs === 0) return;
    const message = `Waited ${this.#longestDelayMs / 1000} s between requests, as Crawl-delay in robots.txt requires.`;
    yield { code: 'crawl_delay', message, isNote: true };
  }

  /** Loads the rules of `url`'s host, once. */
  async load(url: URL): Promise<void> {
    if (!this.#loading.has(url.host)) {
      if (this.#loading.size === MAX_HOSTS) return void this.#issues.add(TOO_MANY_HOSTS);
      this.#loading.set(url.host, this.#fetchRules(url));
    }
    await this.#loading.get(url.host);
  }

  /** A host whose rules are not loaded allows nothing. */
  readonly allows = (href: string): boolean =>
    this.#rules.get(getHost(href))?.allows(href) ?? false;

  /** Whether rules that are loaded disallow `href`. */
  isDisallowed(href: string): boolean {
    return this.#rules.get(getHost(href))?.allows(href) === false;
  }

  /** Throws unless `url` may be fetched. Returns the minimum interval in ms between requests to its host. */
  readonly beforeRequest = async (url: URL): Promise<number> => {
    await this.load(url);
    if (!this.allows(url.href)) throw new FetchError('disallowed', 'robots.txt disallows it');
    const delayMs = this.#rules.get(url.host)?.crawlDelayMs ?? 0;
    if (delayMs > MAX_CRAWL_DELAY_MS) {
      this.#issues.add(EXCESSIVE_DELAY);
      throw new FetchError('disallowed', DELAY_TOO_LONG);
    }
    this.#longestDelayMs = Math.max(this.#longestDelayMs, delayMs);
    return delayMs;
  };

  async #fetchRules(url: URL): Promise<void> {
    const file = await this.#getFile(url);
    this.#rules.set(url.host, compileRules(file, this.#userAgent));
    if (file.error?.kind === 'closed') this.#wasInterrupted = true;
    else if (file.isUnreachable) {
      const message = `The robots.txt of ${url.host} could not be read, which under respectRobotsTxt disallows the entire host.`;
      this.#issues.add({
        code: 'robots_failed',
        url: file.url.href,
        message,
        truncates: 'error',
      });
    }
  }

  async #getFile(url: URL): Promise<RobotsFile> {
    if (!isSameSite(url, this.#site)) return this.#fetchFile(url);
    const siteFile = await this.#fetchFile(this.#site);
    const isWwwVariant = url.host !== this.#site.host && url.host !== siteFile.url.host;
    if (!isWwwVariant) return siteFile;
    // The `www.` variant is the same site, so the seed's rules apply to it unless it has a file of its own.
    const own = await this.#fetchFile(url);
    return own.text && !own.isUnreachable ? own : siteFile;
  }
}
