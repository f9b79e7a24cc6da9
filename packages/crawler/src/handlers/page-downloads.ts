import { downloadPage, downloadProbe } from '../download/download-page.ts';
import {
  hasSameContent,
  isRedirectLoop,
  MAX_REDIRECTS,
  type PageRecord,
} from '../model/page-record.ts';
import type { PageStore } from '../state/page-store.ts';
import type { DownloadContext } from '../state/request-queue.ts';
import { PROBE_NAME } from '../state/soft-404.ts';
import type { CrawlContext } from './crawl-context.ts';

type QueueContext = Pick<DownloadContext<unknown, unknown>, 'whenHead' | 'waitForCapacity'>;

interface SharedDownload {
  record: Promise<PageRecord>;
  /** Called when one of the requests that share it becomes the head of the queue. */
  promote: () => void;
}

/** The download side of `PageHandler`. It requests each URL once, however many requests need it. */
export class PageDownloads {
  readonly #context: CrawlContext;
  readonly #pages: PageStore;
  readonly #canFollowRedirect: (url: URL) => boolean;
  readonly #downloads = new Map<string, SharedDownload>();
  readonly #directoryProbes = new Map<string, Promise<PageRecord>>();

  constructor(context: CrawlContext, pages: PageStore, canFollowRedirect: (url: URL) => boolean) {
    this.#context = context;
    this.#pages = pages;
    this.#canFollowRedirect = canFollowRedirect;
  }

  /**
   * Downloads `url`, which must be reserved, and the targets of its redirects. `getDistance` gives
   * the number of requests that will be processed before this one.
   */
  async downloadChain(
    url: string,
    queue: QueueContext,
    getDistance: () => number,
  ): Promise<PageRecord[]> {
    const chain = [await this.#download(url, queue)];
    for (let target; (target = chain.at(-1)?.redirectUrl);) {
      if (isRedirectLoop(chain) || !this.#canFollowRedirect(new URL(target))) break;
      if (!(await this.#reserveAhead(target, queue, getDistance))) break;
      chain.push(await this.#download(target, queue));
    }
    return chain;
  }

  /**
   * Whether `maxPages` allows a further request for `url`. Only the head reserves pages, because the
   * count must not depend on timing. Another request proceeds if the count is sure to allow it.
   */
  async #reserveAhead(
    url: string,
    { whenHead }: QueueContext,
    getDistance: () => number,
  ): Promise<boolean> {
    const maxPagesAhead = (getDistance() + 1) * (MAX_REDIRECTS + 2);
    if (this.#pages.has(url) || this.#pages.remainingCount >= maxPagesAhead) return true;
    await whenHead;
    return this.#pages.reserve(url);
  }

  downloadProbe(url: string, { whenHead }: QueueContext): Promise<PageRecord> {
    const { downloader, site } = this.#context;
    return downloadProbe(downloader, site.scope, url, { prefetchUntil: whenHead });
  }

  /** Call it once the record for `url` is in the `PageStore`. */
  release(url: string): void {
    this.#downloads.delete(url);
  }

  #download(url: string, queue: QueueContext): PageRecord | Promise<PageRecord> {
    const result = this.#pages.get(url);
    if (result) return result;
    const download = this.#downloads.getOrInsertComputed(url, () => this.#start(url, queue));
    void Promise.resolve(queue.whenHead).then(download.promote);
    return download.record;
  }

  #start(url: string, { whenHead, waitForCapacity }: QueueContext): SharedDownload {
    const { downloader, site } = this.#context;
    const promotion = Promise.withResolvers<void>();
    let isPromoted = false;
    const record = downloadPage(downloader, site.scope, url, {
      prefetchUntil: whenHead && promotion.promise,
      waitForCapacity: () => {
        const capacity = isPromoted ? undefined : waitForCapacity();
        return capacity && Promise.race([capacity, promotion.promise]);
      },
    });
    const promote = (): void => {
      isPromoted = true;
      promotion.resolve();
    };
    return { record: record.then((page) => this.#compareWithDirectory(page)), promote };
  }

  /** An application in a directory may have its own error page, which the host's probe misses. */
  async #compareWithDirectory(record: PageRecord): Promise<PageRecord> {
    if (!record.hasErrorWords || record.isNotFoundPage || record.url.includes('#')) return record;
    const { downloader, site } = this.#context;
    const { origin, pathname } = new URL(record.url);
    const directory = pathname.replace(/[^/]+\/?$/, '');
    if (directory === '/') return record;
    const probe = await this.#directoryProbes.getOrInsertComputed(
      origin + directory + PROBE_NAME,
      (url) => downloadProbe(downloader, site.scope, url, {}),
    );
    return hasSameContent(record, probe) ? { ...record, isNotFoundPage: true } : record;
  }
}
