import { MapmillError } from '@mapmill/contracts';
import { decodeEscapes, isRoute } from '@mapmill/urls';
import { canFollowLinks } from '../model/map-job.ts';
import type { RenderIssue } from '../model/page-record.ts';
import type { PageContent } from '../parsers/html/parse-page.ts';
import { AppShellDetector } from './app-shell.ts';
import type { PageRenderer, RenderedPage } from './browser/render-page.ts';
import type { Downloader } from './downloader.ts';
import { parseHtml, type FetchedPage } from './fetch-page.ts';
import { createOversizedIssue } from './page-issues.ts';

/** The rendered DOM has no scripts, and `isShell` is false without one. */
const SCRIPT_ELEMENT = '<script src="app.js"></script>';

/** An app shows one error view for every failure, which is no evidence about the page. */
const WITHOUT_EVIDENCE = {
  contentHash: undefined,
  verbatimHash: undefined,
  fingerprint: undefined,
  isNotFoundPage: false,
  hasErrorWords: false,
} satisfies Partial<PageContent>;

const renderSteps = new WeakMap<Downloader, RenderStep>();

/** Each downloader has one render step, whose browser context is closed with it. */
export function getRenderStep(downloader: Downloader): RenderStep {
  return renderSteps.getOrInsertComputed(downloader, () => new RenderStep(downloader));
}

/** The download step that decides whether a page needs the browser, and renders it. */
class RenderStep {
  readonly shells: AppShellDetector;
  readonly #downloader: Downloader;
  #renderer: Promise<PageRenderer> | undefined;

  constructor(downloader: Downloader) {
    this.#downloader = downloader;
    this.shells = new AppShellDetector(downloader);
  }

  /**
   * Returns `page` with the content of its rendered DOM, if it needs rendering. `url` may have a
   * hash route. After a client-side redirect, the result's `url` is the target.
   */
  async apply(fetched: FetchedPage, url: URL, isSeed: boolean): Promise<FetchedPage> {
    const { job, network, signal } = this.#downloader;
    const { browserMode } = job.options;
    const page = await this.#markShell({ ...fetched, url }, isSeed);
    if (!this.#needsBrowser(page, isSeed)) return page;
    try {
      const render = () => this.#render(page, isSeed);
      const log = isSeed ? network.log : undefined;
      const rendered = await (log?.renderSeed({ url, signal, render }) ?? render());
      return await this.#merge(page, rendered, isSeed);
    } catch (error) {
      if (signal.aborted) return { ...page, wasInterrupted: true };
      const isUnavailable = error instanceof MapmillError && error.code === 'BROWSER_UNAVAILABLE';
      if (isUnavailable && browserMode === 'always') throw error;
      const cause = (error as Error).message.replace(/\.$/, '');
      return { ...page, renderIssue: { kind: isUnavailable ? 'unavailable' : 'failed', cause } };
    }
  }

  async #render(page: FetchedPage, isSeed: boolean): Promise<RenderedPage> {
    this.#renderer ??= import('./browser/render-page.ts').then(
      ({ PageRenderer }) => new PageRenderer(this.#downloader),
    );
    return (await this.#renderer).render({ url: page.url, document: toDocument(page), isSeed });
  }

  /** The HTML of a hash route or of an app's shell is not the content of the page. */
  async #markShell(page: FetchedPage, isSeed: boolean): Promise<FetchedPage> {
    const { content, url } = page;
    if (!content?.hasScripts || content.isShell || content.redirect) return page;
    if (!isRoute(url.hash) && !(await this.shells.isAppShell(page, isSeed))) return page;
    return { ...page, content: { ...content, isShell: true, contentHash: undefined } };
  }

  #needsBrowser({ content, issue, wasInterrupted }: FetchedPage, isSeed: boolean): boolean {
    const { job } = this.#downloader;
    const { browserMode } = job.options;
    if (browserMode === 'never' || wasInterrupted) return false;
    // The browser may pass a bot check on the seed.
    if (isSeed && browserMode === 'always') return true;
    if (!content || (!isSeed && (issue || content.redirect))) return false;
    // A crawl that starts without the menu would report one page as the entire site.
    const needsMenu = isSeed && canFollowLinks(job) && content.hasScriptedMenu;
    return browserMode === 'always' || content.isShell || needsMenu;
  }

  async #merge(page: FetchedPage, rendered: RenderedPage, isSeed: boolean): Promise<FetchedPage> {
    const { status, headers, html, addedHtml, thirdPartyFailure } = rendered;
    if (status >= 400) throw new Error(`it responded with HTTP ${status}`);
    const url = html && isSamePage(rendered.url, page.url) ? page.url : rendered.url;
    const parse = (markup: string): Promise<PageContent> =>
      parseHtml(this.#downloader, { html: markup, url: rendered.url, headers }, isSeed);
    const parsed = await parse(html);
    const addedLinks = addedHtml ? (await parse(addedHtml)).links : [];

    let renderIssue: RenderIssue | undefined = rendered.issue;
    // An app's own bundle or API may be on another site.
    if (
      thirdPartyFailure &&
      page.content?.isShell &&
      (await parse(html + SCRIPT_ELEMENT)).isShell
    ) {
      renderIssue ??= { kind: 'failed', cause: thirdPartyFailure };
    }
    const isPartial = renderIssue?.kind === 'failed';
    const wasInterrupted = isPartial && this.#downloader.signal.aborted;
    // Scripts may remove links, such as those in `<noscript>`.
    const links = Map.groupBy(
      [...parsed.links, ...addedLinks, ...(page.content?.links ?? [])],
      ({ loc }) => loc,
    );
    const content: PageContent = {
      ...parsed,
      ...getDiscoveryHints(page.content),
      links: [...links.values()].map(([first]) => first!),
      redirect: undefined,
      isShell: false,
      ...(isPartial && WITHOUT_EVIDENCE),
    };
    const result = { ...page, url, wasRendered: true, wasInterrupted };
    // A bot check that the browser did not pass has no links.
    if (!page.content && parsed.isBare) return result;
    const issue = parsed.exceededLimit
      ? createOversizedIssue(url.href, parsed.exceededLimit)
      : undefined;
    if (wasInterrupted) renderIssue = undefined;
    return { ...result, status, headers, content, issue, renderIssue };
  }
}

/** Another encoding would be lost, and scripts and URL queries inherit it from the document. */
function toDocument({ html, encoding, status, headers, issue }: FetchedPage) {
  if (html === undefined || encoding !== 'utf-8' || issue) return undefined;
  const type = /xhtml/i.test(headers['content-type'] ?? '') ? 'application/xhtml+xml' : 'text/html';
  const documentHeaders = { ...headers, 'content-type': `${type}; charset=utf-8` };
  return { status, headers: documentHeaders, body: Buffer.from(html) };
}

/** Routers normalise trailing slashes and write their state to the query, which is no redirect. */
function isSamePage(first: URL, second: URL): boolean {
  const getKey = ({ origin, pathname, hash }: URL): string =>
    [origin + pathname, isRoute(hash) ? hash.split('?', 1)[0]! : '']
      .map((part) => decodeEscapes(part).replace(/\/$/, ''))
      .join('');
  return getKey(first) === getKey(second);
}

/** The parser derives these from script elements too, which only the served HTML has. */
function getDiscoveryHints(served: PageContent | undefined): Partial<PageContent> {
  if (!served) return {};
  const { inventories, softwareSitemaps } = served;
  return {
    ...(inventories.length > 0 && { inventories }),
    ...(softwareSitemaps.length > 0 && { softwareSitemaps }),
  };
}
