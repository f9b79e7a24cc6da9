import { FetchError } from '@mapmill/http';
import { Scope } from '@mapmill/urls';
import {
  downloadPage,
  downloadProbe,
  toPageRecord,
  toRedirectRecord,
} from '../download/download-page.ts';
import { Downloader, type Network } from '../download/downloader.ts';
import { fetchPage } from '../download/fetch-page.ts';
import type { PageRecord, PageResult } from '../model/page-record.ts';
import { Soft404Detector } from '../state/soft-404.ts';
import { createOriginJob, type CheckJob } from './check-job.ts';

/** An idle origin keeps its connections, cookies, robots.txt and probe until it is evicted. */
const MAX_IDLE_ORIGINS = 1000;

interface Origin {
  downloader: Downloader;
  scope: Scope;
  soft404: Soft404Detector;
  probed?: Promise<boolean>;
  activeCount: number;
}

/** Requests URLs on any origins. Each has its own `Downloader`, so that they share no headers. */
export class OriginPool {
  readonly #job: CheckJob;
  readonly #network: Network;
  readonly #onProxyError: (error: Error) => void;
  readonly #closeController = new AbortController();
  readonly #origins = new Map<string, Origin>();
  /** The keys of the origins without a request, least recently used first. */
  readonly #idleKeys = new Set<string>();

  constructor(job: CheckJob, network: Network, onProxyError: (error: Error) => void) {
    this.#job = job;
    this.#network = network;
    this.#onProxyError = onProxyError;
  }

  /** Aborted by `close`. */
  get signal(): AbortSignal {
    return this.#closeController.signal;
  }

  /** Requests `url`, without following its redirect. */
  async download(url: string): Promise<PageResult> {
    if (this.signal.aborted) return { url, outcome: 'interrupted', isSoft404: false };
    return this.#useOrigin(url, (origin) => downloadFromOrigin(origin, url));
  }

  /**
   * A site may redirect through a page that sets a cookie and back, which looks like a loop if each
   * URL is requested once. If a cookie was set, this follows `loop` again with one cookie jar.
   */
  async retryLoop(loop: PageResult[]): Promise<PageResult[]> {
    const hasCookies = loop.some(
      ({ url }) => this.#origins.get(new URL(url).origin)?.downloader.hasCookies,
    );
    const url = loop[0]?.url;
    if (!url || !hasCookies || this.signal.aborted) return loop;
    return (await this.#useOrigin(url, (origin) => followRedirects(origin, url))) ?? loop;
  }

  /** Interrupts every current and future request. */
  close(): void {
    this.#closeController.abort();
    for (const { downloader } of this.#origins.values()) downloader.close();
  }

  async #useOrigin<T>(url: string, download: (origin: Origin) => Promise<T>): Promise<T> {
    const key = new URL(url).origin;
    const origin = this.#origins.getOrInsertComputed(key, () => this.#openOrigin(new URL(key)));
    this.#idleKeys.delete(key);
    origin.activeCount += 1;
    try {
      return await download(origin);
    } finally {
      if (--origin.activeCount === 0) this.#markIdle(key);
    }
  }

  #openOrigin(url: URL): Origin {
    const job = createOriginJob(this.#job, url);
    return {
      downloader: new Downloader(job, this.#network, url, this.#onProxyError),
      scope: new Scope(url, job.options),
      soft404: new Soft404Detector([], url, ''),
      activeCount: 0,
    };
  }

  #markIdle(key: string): void {
    if (this.#idleKeys.add(key).size <= MAX_IDLE_ORIGINS) return;
    const [oldestKey = key] = this.#idleKeys;
    this.#origins.get(oldestKey)?.downloader.close();
    this.#origins.delete(oldestKey);
    this.#idleKeys.delete(oldestKey);
  }
}

async function downloadFromOrigin(origin: Origin, url: string): Promise<PageResult> {
  const { downloader, scope, soft404 } = origin;
  let record = await downloadPage(downloader, scope, url, {});
  if (record.outcome === 'disallowed') record = await explainDisallowed(downloader, url);
  else if (record.contentHash !== undefined || record.outcome === 'redirect') {
    // Without the probe, a soft 404 would be reported as a page.
    if (!(await waitForProbe(origin, url))) record = { url, outcome: 'interrupted' };
  }
  const { outcome, status, error, redirectUrl, metadata } = record;
  const isSoft404 = soft404.isSoft404(record);
  return { url, outcome, status, error, redirectUrl, metadata, isSoft404 };
}

/** The results of `url` and its redirects, or undefined if they lead to no page. */
async function followRedirects(
  { downloader, scope, soft404 }: Origin,
  url: string,
): Promise<PageResult[] | undefined> {
  try {
    const page = await fetchPage(downloader, new URL(url), { isSeed: false });
    const last = toPageRecord(page, scope, false);
    if (last.redirectUrl) return undefined;
    const redirects =
      last.url === url ? [] : page.redirects.map((hop) => toRedirectRecord(hop, scope));
    return [...redirects, last].map((record) => ({
      ...record,
      isSoft404: record === last && soft404.isSoft404(last),
    }));
  } catch (error) {
    if (!(error instanceof FetchError)) throw error;
    return error.kind === 'closed'
      ? [{ url, outcome: 'interrupted', isSoft404: false }]
      : undefined;
  }
}

/** Requests the origin's nonexistent URL, once. Returns false if that was interrupted. */
function waitForProbe(origin: Origin, url: string): Promise<boolean> {
  const { downloader, scope, soft404 } = origin;
  return (origin.probed ??= Promise.try(async () => {
    const probe = await downloadProbe(downloader, scope, soft404.createProbeUrl(url)!, {});
    soft404.addProbe(probe);
    return probe.outcome !== 'interrupted';
  }));
}

/** An unreadable robots.txt disallows every URL, but the cause is then a failure and not a rule. */
async function explainDisallowed(downloader: Downloader, url: string): Promise<PageRecord> {
  const { isUnreachable, error, status } = await downloader.getRobotsFile(new URL(url));
  if (error?.kind === 'closed') return { url, outcome: 'interrupted' };
  if (!isUnreachable) return { url, outcome: 'disallowed', error: 'robots.txt disallows it' };
  const cause = error?.message ?? `it responded with HTTP ${status}`;
  return { url, outcome: 'failed', error: `robots.txt could not be read: ${cause}` };
}
