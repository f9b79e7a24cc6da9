import { FairSemaphore } from '@mapmill/concurrency';
import { startGuardProxy, type GuardProxy } from '@mapmill/http';
import pTimeout from 'p-timeout';
import type { Downloader } from '../downloader.ts';
import { getRequestHeaders } from '../request-headers.ts';
import { SessionClosedError, type CdpConnection } from './cdp-connection.ts';
import { SharedBrowser } from './shared-browser.ts';
import { Tab } from './tab.ts';

const TAB_PERMITS = { perWorkspace: 8, overall: 12 };
/** An idle tab still runs its last page's scripts. */
const IDLE_TIMEOUT_MS = 3000;
/** A renderer process grows with each page, so a tab is replaced after this many. */
const MAX_LOADS_PER_TAB = 100;
const BROWSER_TIMEOUT_MS = 30_000;

const tabPermits = new FairSemaphore(TAB_PERMITS);
/** The open tabs of all maps that are not in use, oldest first, with their timers. */
const idleTabs = new Map<Tab, NodeJS.Timeout>();
let busyTabCount = 0;

/** The private browser context of one map, and its tabs. It is closed with the downloader. */
export class TabPool {
  readonly #downloader: Downloader;
  readonly #browser: SharedBrowser;
  readonly #contextIds = new Map<CdpConnection, Promise<string>>();
  readonly #tabs = new Set<Tab>();
  #proxy: Promise<GuardProxy> | undefined;
  /** Set once the browser has failed to start, so that each page does not start it again. */
  #startFailure: { error: unknown } | undefined;

  constructor(downloader: Downloader) {
    downloader.signal.throwIfAborted();
    this.#downloader = downloader;
    this.#browser = SharedBrowser.acquire(downloader.network.browser);
    downloader.signal.addEventListener('abort', () => this.#close());
  }

  /**
   * Runs `task` in a tab, which is closed if it throws. If the tab or the browser died, possibly
   * because of another page, `task` runs once more in a new tab.
   */
  async run<Result>(priority: number, task: (tab: Tab) => Promise<Result>): Promise<Result> {
    const { job, signal } = this.#downloader;
    const release = await tabPermits.acquire({ workspaceId: job.group, signal }, priority);
    busyTabCount += 1;
    try {
      return await this.#runInTab(this.#takeIdleTab(), task);
    } catch (error) {
      if (signal.aborted || !(error instanceof SessionClosedError)) throw error;
      return await this.#runInTab(undefined, task);
    } finally {
      busyTabCount -= 1;
      release();
    }
  }

  /** Lets the map's pages open WebSockets to the host of `url`. */
  async admitWebSocket(url: URL): Promise<void> {
    (await this.#proxy)?.admit(url);
  }

  async #runInTab<Result>(idleTab: Tab | undefined, task: (tab: Tab) => Promise<Result>) {
    const tab = idleTab ?? (await this.#openTab());
    let isReusable = false;
    try {
      const result = await task(tab);
      isReusable = tab.loadCount < MAX_LOADS_PER_TAB && !tab.session.signal.aborted;
      return result;
    } finally {
      if (!isReusable) tab.close();
      else idleTabs.set(tab, setTimeout(() => tab.close(), IDLE_TIMEOUT_MS).unref());
    }
  }

  #takeIdleTab(): Tab | undefined {
    const tab = idleTabs.keys().find((candidate) => this.#tabs.has(candidate));
    if (tab) deleteIdleTab(tab);
    return tab;
  }

  async #openTab(): Promise<Tab> {
    const { job, signal } = this.#downloader;
    const excessCount = Math.max(0, busyTabCount + idleTabs.size - TAB_PERMITS.overall);
    for (const tab of idleTabs.keys().take(excessCount).toArray()) tab.close();
    const connection = await this.#connect();
    signal.throwIfAborted();
    const contextId = this.#contextIds.getOrInsertComputed(connection, () =>
      this.#createContext(connection),
    );
    const userAgent = getRequestHeaders(job, job.seed.url, false)['user-agent'];
    const opening = contextId.then((id) => Tab.open(connection, id, userAgent));
    const tab = await pTimeout(opening, {
      milliseconds: BROWSER_TIMEOUT_MS,
      signal,
      fallback() {
        // The browser hangs. Closing it rejects `opening`, and the next tab restarts it.
        connection.close();
        return opening;
      },
    });
    this.#tabs.add(tab);
    tab.session.signal.addEventListener('abort', () => {
      this.#tabs.delete(tab);
      deleteIdleTab(tab);
    });
    return tab;
  }

  async #connect(): Promise<CdpConnection> {
    const { signal } = this.#downloader;
    signal.throwIfAborted();
    if (this.#startFailure) throw this.#startFailure.error;
    try {
      return await pTimeout(this.#browser.connect(), { milliseconds: Infinity, signal });
    } catch (error) {
      this.#startFailure = { error };
      throw error;
    }
  }

  /** HTTP requests are intercepted, so only WebSockets reach the proxy. */
  async #createContext({ browser }: CdpConnection): Promise<string> {
    const proxy = await (this.#proxy ??= startGuardProxy(this.#downloader.network.route));
    const { browserContextId } = await browser.send('Target.createBrowserContext', {
      disposeOnDetach: true,
      proxyServer: proxy.url,
      proxyBypassList: '<-loopback>',
    });
    await browser.send('Browser.setDownloadBehavior', { behavior: 'deny', browserContextId });
    return browserContextId;
  }

  #close(): void {
    for (const tab of this.#tabs) tab.close();
    for (const [{ browser }, contextId] of this.#contextIds) {
      contextId
        .then((browserContextId) =>
          browser.send('Target.disposeBrowserContext', { browserContextId }),
        )
        .catch(() => {});
    }
    this.#proxy?.then((proxy) => proxy.close()).catch(() => {});
    this.#browser.release();
  }
}

function deleteIdleTab(tab: Tab): void {
  clearTimeout(idleTabs.get(tab));
  idleTabs.delete(tab);
}
