import { FetchError } from '@mapmill/http';
import { PROBE_NAME } from '../state/soft-404.ts';
import type { Downloader } from './downloader.ts';
import { fetchPage, parseHtml, type FetchedPage } from './fetch-page.ts';

/** Limits the memory of `#probes`, whose responses are retained until they are taken. */
const MAX_RETAINED_PROBES = 20;

/**
 * Recognises an app whose shell has enough text to look like a page, such as a server-rendered
 * header. It has scripts, and its site serves it both as the home page and for a nonexistent URL.
 */
export class AppShellDetector {
  readonly #downloader: Downloader;
  /** Each origin's response to the probe, if that is a shell. */
  readonly #shells = new Map<string, Promise<FetchedPage | undefined>>();
  readonly #probes = new Map<string, FetchedPage>();

  constructor(downloader: Downloader) {
    this.#downloader = downloader;
  }

  /** The seed stands for the home page of its origin, and is checked before any other page. */
  async isAppShell(page: FetchedPage, isSeed: boolean): Promise<boolean> {
    if (!isCandidate(page)) return false;
    const shell = await this.#shells.getOrInsertComputed(page.url.origin, (origin) =>
      this.#findShell(isSeed ? page.url : new URL(origin), isSeed ? page : undefined),
    );
    // A static site may also serve its home page for every nonexistent URL.
    if (isSeed && page.content?.isSelfContained) return false;
    return shell !== undefined && this.#matchesProbe(page, shell);
  }

  /** The response for `url`, if it was requested as a probe, so that it is requested only once. */
  takeProbe(url: string): FetchedPage | undefined {
    const probe = this.#probes.get(url);
    this.#probes.delete(url);
    return probe;
  }

  async #findShell(homeUrl: URL, home: FetchedPage | undefined): Promise<FetchedPage | undefined> {
    try {
      const probeUrl = new URL(PROBE_NAME, homeUrl);
      const shouldFollow = (): boolean => false;
      const probe = await fetchPage(this.#downloader, probeUrl, { isSeed: false, shouldFollow });
      const isRedirect = probe.status >= 300 && probe.status < 400;
      if (!isRedirect && this.#probes.size < MAX_RETAINED_PROBES) {
        this.#probes.set(probeUrl.href, probe);
      }
      if (!isCandidate(probe)) return undefined;
      home ??= await fetchPage(this.#downloader, homeUrl, { isSeed: false, shouldFollow });
      return isCandidate(home) && (await this.#matchesProbe(home, probe)) ? probe : undefined;
    } catch (error) {
      if (error instanceof FetchError) return undefined;
      throw error;
    }
  }

  async #matchesProbe(page: FetchedPage, { url, content }: FetchedPage): Promise<boolean> {
    if (page.content?.contentHash === content?.contentHash) return true;
    // `contentHash` omits links to the page itself, so one document has several hashes.
    const reparsed = await parseHtml(this.#downloader, { ...page, url }, false);
    return reparsed.contentHash === content?.contentHash;
  }
}

function isCandidate({ content }: FetchedPage): boolean {
  return content?.contentHash !== undefined && content.hasScripts && !content.isNotFoundPage;
}
