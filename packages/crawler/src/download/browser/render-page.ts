import type { IncomingHttpHeaders } from 'node:http';
import pTimeout from 'p-timeout';
import type { RenderIssue } from '../../model/page-record.ts';
import type { Downloader } from '../downloader.ts';
import { PageTraffic } from './page-traffic.ts';
import { MAX_HTML_LENGTH, type PageState } from './reader-script.ts';
import { ResourceLoader, type Resource } from './resource-loader.ts';
import { TabPool } from './tab-pool.ts';
import type { Tab } from './tab.ts';
import { waitUntilSettled } from './wait-until-settled.ts';

/** In each round a page is scrolled, and its "load more" controls are clicked. */
const MAX_EXPANSION_ROUNDS = 100;

export interface RenderRequest {
  url: URL;
  /** The response for `url`. Without it, the browser requests the page. */
  document: Resource | undefined;
  /** The seed gets a tab first, and may navigate to other documents, as a bot check does. */
  isSeed: boolean;
}

/** A page after its scripts have run. */
export interface RenderedPage {
  /** It differs from the requested URL after a client-side redirect. */
  url: URL;
  status: number;
  headers: IncomingHttpHeaders;
  /** The DOM before any scrolling or click. Empty if the page navigated to another document. */
  html: string;
  /** The link elements that scrolling and clicks have added. */
  addedHtml: string;
  issue: RenderIssue | undefined;
  /** Describes a failed request to another site, which is usually a tracker. */
  thirdPartyFailure: string | undefined;
}

/** Renders the pages of one map. */
export class PageRenderer {
  readonly #downloader: Downloader;
  readonly #tabs: TabPool;
  readonly #loader: ResourceLoader;

  constructor(downloader: Downloader) {
    this.#downloader = downloader;
    this.#tabs = new TabPool(downloader);
    this.#loader = new ResourceLoader(downloader);
  }

  /** Throws `BROWSER_UNAVAILABLE`, or an error whose message is a clause about the page. */
  async render(request: RenderRequest): Promise<RenderedPage> {
    const { budget } = this.#downloader.network;
    const bytes = request.document?.body.length ?? 0;
    budget.bufferedBytes += bytes;
    // The last usable state, for a page that fails or is interrupted later.
    const progress: { page?: RenderedPage } = {};
    try {
      return await this.#tabs.run(request.isSeed ? 1 : 0, (tab) =>
        this.#renderInTab(tab, request, progress),
      );
    } catch (error) {
      if (!progress.page) throw error;
      return { ...progress.page, issue: { kind: 'failed', cause: (error as Error).message } };
    } finally {
      budget.bufferedBytes -= bytes;
    }
  }

  async #renderInTab(
    tab: Tab,
    { url, document, isSeed }: RenderRequest,
    progress: { page?: RenderedPage },
  ): Promise<RenderedPage> {
    const { requestTimeout, headers: callerHeaders = {} } = this.#downloader.job.options;
    await tab.assertResponsive(requestTimeout);
    const onWebSocket = (target: URL) => void this.#admitWebSocket(target).catch(() => {});
    using traffic = new PageTraffic(tab, { url, document, loader: this.#loader, onWebSocket });
    traffic.followsNavigation = isSeed;
    const signal = AbortSignal.any([tab.session.signal, traffic.signal]);
    const message = `its scripts blocked the tab for ${requestTimeout} ms (requestTimeout)`;
    const limitTime = <Value>(promise: Promise<Value>, milliseconds = requestTimeout) =>
      pTimeout(promise, { milliseconds, message, signal });
    const poll = (delayMs: number) => limitTime(tab.callReader('poll', delayMs));
    const createPage = (pageUrl: URL, html: string): RenderedPage => {
      const { status = 200, headers = {} } = traffic.document ?? {};
      const thirdPartyFailure = traffic.failures.thirdParty;
      return {
        url: pageUrl,
        status,
        headers,
        html,
        addedHtml: '',
        issue: undefined,
        thirdPartyFailure,
      };
    };
    async function readPage(): Promise<RenderedPage> {
      const snapshot = await limitTime(tab.callReader('readDocument'));
      if (!snapshot?.url.startsWith('http')) throw new Error('it is not an HTML document');
      if (snapshot.isTruncated) traffic.failures.site ??= TOO_LARGE;
      return (progress.page = createPage(new URL(snapshot.url), snapshot.html));
    }

    // A request for the document has its own timeout, which starts after any `Crawl-delay`.
    await limitTime(tab.load(url, signal), document ? requestTimeout : Infinity);
    let seedLinkCount = 0;
    async function pollAndRetain(delayMs: number): Promise<PageState | undefined> {
      const state = await poll(delayMs);
      // A default map that reaches its deadline keeps the links that the seed has by then.
      if (isSeed && state && state.linkCount > seedLinkCount) await readPage().catch(() => {});
      seedLinkCount = state?.linkCount ?? 0;
      return state;
    }
    const state = await waitUntilSettled(pollAndRetain, traffic, requestTimeout);
    if (!state) return createPage(traffic.navigationUrl ?? url, '');
    const page = await readPage();
    traffic.followsNavigation = false;
    if (state.isBlank && state.hasUncaughtError) {
      traffic.failures.site ??= 'a script threw an error, and the page stayed blank';
    }

    // With `headers` the browser may be signed in, where a click could change the user's data.
    const canClick = Object.keys(callerHeaders).length === 0;
    for (let round = 0, { linkCount } = state; ; round++) {
      const step = await limitTime(tab.callReader('expand', canClick));
      if (step?.controlCount && !canClick) page.issue = UNCLICKED_CONTROL;
      if (!step?.hasScrolled && !(canClick && step?.controlCount)) break;
      const next = await waitUntilSettled(poll, traffic, requestTimeout);
      const added = await limitTime(tab.callReader('readNewLinks'));
      page.addedHtml = added?.html ?? page.addedHtml;
      if (added?.isTruncated) traffic.failures.site ??= TOO_LARGE;
      if (!next || (next.linkCount === linkCount && step?.isAtEnd)) break;
      if (round + 1 === MAX_EXPANSION_ROUNDS) {
        page.issue = TOO_MANY_ROUNDS;
        break;
      }
      linkCount = next.linkCount;
    }
    const { navigationUrl, failures } = traffic;
    // A control that navigates is a link. A serialised URL may contain `&`, but no `"`.
    if (navigationUrl)
      page.addedHtml += `<a href="${navigationUrl.href.replaceAll('&', '&amp;')}"></a>`;
    return failures.site ? { ...page, issue: { kind: 'failed', cause: failures.site } } : page;
  }

  async #admitWebSocket(url: URL): Promise<void> {
    await this.#downloader.browserPolicy?.beforeRequest(url);
    await this.#tabs.admitWebSocket(url);
  }
}

const TOO_LARGE = `its DOM is larger than ${MAX_HTML_LENGTH} characters`;

const TOO_MANY_ROUNDS: RenderIssue = {
  kind: 'unexpanded',
  cause: `it still had new links after ${MAX_EXPANSION_ROUNDS} rounds of scrolling and "load more"`,
};

const UNCLICKED_CONTROL: RenderIssue = {
  kind: 'unexpanded',
  cause: 'its "load more" control is not clicked when headers are set',
};
