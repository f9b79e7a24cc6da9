import { FetchError, isRetryableStatus, type Redirect } from '@mapmill/http';
import { decodeEscapes, stripFragment, type Scope } from '@mapmill/urls';
import { canFollowLinks } from '../model/map-job.ts';
import { packOutlinks, toOutlink } from '../model/outlinks.ts';
import type { PageMetadata, PageOutcome, PageRecord } from '../model/page-record.ts';
import { getRecordUrl } from '../model/queued-link.ts';
import { cleanText } from '../model/site-text.ts';
import { parseResponseHeaders } from '../parsers/html/page-metadata.ts';
import type { Downloader } from './downloader.ts';
import { fetchPage, type FetchedPage, type PageOptions } from './fetch-page.ts';
import { isAssetType } from './page-body.ts';
import { getRenderStep } from './render-step.ts';

const MAX_CONTENT_TYPE_LENGTH = 100;
const MAX_PROBE_REDIRECTS = 2;

export type PrefetchControl = Pick<PageOptions, 'prefetchUntil' | 'waitForCapacity'>;

/**
 * Requests one URL, and renders the page if it needs a browser. The only redirect that it follows
 * is one to itself, which may set a cookie.
 */
export function downloadPage(
  downloader: Downloader,
  scope: Scope,
  url: string,
  control: PrefetchControl,
): Promise<PageRecord> {
  const download = (options: object) =>
    requestPage(downloader, scope, url, { ...control, ...options });
  const site = scope.site.origin;
  return downloader.network.log?.downloadPage({ downloader, url, site, download }) ?? download({});
}

/** `control` also has the request options of `network.log`, and must be passed on completely. */
async function requestPage(
  downloader: Downloader,
  scope: Scope,
  url: string,
  control: PrefetchControl,
): Promise<PageRecord> {
  const requestUrl = stripFragment(url);
  let redirect: Redirect | undefined;
  let redirectCount = 0;
  function shouldFollow(next: Redirect): boolean {
    const isFirstToItself = redirectCount++ === 0 && stripFragment(next.to.href) === requestUrl;
    if (!isFirstToItself) redirect = next;
    return isFirstToItself;
  }
  try {
    const options = { ...control, isSeed: false, shouldFollow };
    const renderStep = getRenderStep(downloader);
    const served =
      renderStep.shells.takeProbe(url) ??
      (await fetchPage(downloader, new URL(requestUrl), options));
    const pageUrl = new URL(url);
    if (redirect) {
      // As in a browser, a hash route applies to the target of a redirect.
      const to = redirect.to.hash ? redirect.to : new URL(pageUrl.hash, redirect.to);
      return { ...toRedirectRecord({ ...redirect, to }, scope), url };
    }
    const page = await renderStep.apply(served, pageUrl, false);
    if (page.url !== pageUrl) {
      const redirectUrl = resolveTarget(url, page.url, scope);
      return { url, outcome: 'redirect', status: served.status, redirectUrl, wasRendered: true };
    }
    return { ...toPageRecord(page, scope, canFollowLinks(downloader.job)), url };
  } catch (error) {
    if (!(error instanceof FetchError)) throw error;
    if (error.kind === 'closed') return { url, outcome: 'interrupted' };
    if (error.kind === 'disallowed') return { url, outcome: 'disallowed' };
    return { url, outcome: error.kind === 'redirect' ? 'dead' : 'failed', error: error.message };
  }
}

/** Requests a nonexistent URL, through the redirects that only add a prefix or a slash to it. */
export async function downloadProbe(
  downloader: Downloader,
  scope: Scope,
  url: string,
  control: PrefetchControl,
): Promise<PageRecord> {
  const name = url.slice(url.lastIndexOf('/'));
  let record = await downloadPage(downloader, scope, url, control);
  for (let count = 0; record.redirectUrl && count < MAX_PROBE_REDIRECTS; count++) {
    const target = new URL(record.redirectUrl);
    if (!scope.contains(target) || !target.pathname.includes(name)) break;
    record = await downloadPage(downloader, scope, target.href, control);
  }
  return record;
}

export function toRedirectRecord({ from, to, status }: Redirect, scope: Scope): PageRecord {
  const url = stripFragment(from.href);
  return { url, outcome: 'redirect', status, redirectUrl: resolveTarget(url, to, scope) };
}

export function toPageRecord(page: FetchedPage, scope: Scope, keepsOutlinks: boolean): PageRecord {
  const { status, content } = page;
  const url = getRecordUrl(page.url);
  const outlinks =
    keepsOutlinks && content ? packOutlinks(content.links.map(toOutlink)) : undefined;
  if (content?.redirect) {
    const redirectUrl = resolveTarget(url, content.redirect, scope);
    return { url, outcome: 'redirect', status, redirectUrl, outlinks };
  }
  const outcome = getOutcome(page);
  return {
    url,
    outcome,
    status,
    metadata: extractMetadata(url, page, scope),
    contentHash: outcome === 'page' ? content?.contentHash : undefined,
    verbatimHash: outcome === 'page' ? content?.verbatimHash : undefined,
    isNotFoundPage: content?.isNotFoundPage,
    hasErrorWords: content?.hasErrorWords || undefined,
    wasRendered: page.wasRendered,
    renderIssue: page.renderIssue,
    isNofollow: content?.nofollow,
    undecodableLinkCount: content?.undecodableLinks,
    translations: keepsOutlinks && content?.translations.length ? content.translations : undefined,
    outlinks,
  };
}

function getOutcome({ status, headers, content, issue, wasInterrupted }: FetchedPage): PageOutcome {
  if (issue?.code === 'page_blocked') return 'blocked';
  // HTTP 304 to an unconditional request is a server's fault, and no evidence of a dead page.
  if (status === 304) return 'failed';
  if (status >= 300) return status >= 500 || isRetryableStatus(status) ? 'failed' : 'dead';
  if (issue) return 'failed';
  if (wasInterrupted) return 'interrupted';
  if (!content) return isAssetType(headers) ? 'asset' : 'document';
  return content.isShell ? 'needs_browser' : 'page';
}

function extractMetadata(url: string, page: FetchedPage, scope: Scope): PageMetadata {
  const { headers, content, wasInterrupted, issue } = page;
  const metadata: PageMetadata = {};
  const type = headers['content-type']?.split(';', 1)[0]?.toLowerCase();
  if (type) metadata.content_type = cleanText(type, MAX_CONTENT_TYPE_LENGTH);
  if (content?.title) metadata.title = content.title;
  if (content?.description) metadata.description = content.description;
  if (content?.lang) metadata.lang = content.lang;
  const { canonical, noindex } = content ?? parseResponseHeaders(headers, page.url);
  const canonicalUrl = canonical && getRecordUrl(scope.resolveAlias(canonical));
  if (canonicalUrl && decodeEscapes(canonicalUrl) !== decodeEscapes(url)) {
    metadata.canonical = canonicalUrl;
  }
  if (noindex) metadata.noindex = true;
  // The fingerprint of a partial page would be reported as a change.
  const fingerprint = content?.fingerprint ?? page.fileFingerprint;
  if (fingerprint && !issue && !wasInterrupted) metadata.fingerprint = fingerprint;
  return metadata;
}

function resolveTarget(url: string, to: URL, scope: Scope): string {
  const resolved = scope.resolveAlias(to);
  // A redirect to the same page on an alias does leave the site.
  const target = getRecordUrl(resolved) === url ? to : resolved;
  return getRecordUrl(target);
}
