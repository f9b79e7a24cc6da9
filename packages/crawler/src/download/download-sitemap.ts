import { stripWww } from '@mapmill/contracts';
import { parseWebUrl, replaceOrigin, stripFragment, type Scope } from '@mapmill/urls';
import type { Entry } from '../model/entry.ts';
import type { EntryBatch } from '../model/entry-batch.ts';
import { isNotFoundStatus } from '../model/issue.ts';
import {
  createSitemapRecord,
  type SitemapChunk,
  type SitemapRecord,
  type SitemapRequest,
} from '../model/sitemap-record.ts';
import type { Downloader } from './downloader.ts';
import { fetchSitemap, type SitemapSink } from './fetch-sitemap.ts';

const SITEMAP_NAME = /sitemap[^?#]{0,200}\.xml(?:\.gz)?(?:\?|$)/i;
const SITEMAP_NAME_OR_EXTENSION = /sitemap|\.(?:xml|gz|txt)(?:\?|$)/i;
const PLACEHOLDER = /^(?:none|null|nil|undefined|false)$/i;

interface SitemapTreeSink extends Omit<SitemapSink, 'onChunk'> {
  onChild: (child: SitemapRequest) => void;
  onInvalidChild: (loc: string) => void;
  onPages: (chunk: SitemapChunk) => Promise<void> | undefined;
}

/** Downloads a sitemap from its URL or a fallback, and separates its children from its pages. */
export async function downloadSitemap(
  downloader: Downloader,
  scope: Scope,
  request: SitemapRequest,
  sink: SitemapTreeSink,
): Promise<Readonly<SitemapRecord>> {
  let declaredRecord: SitemapRecord | undefined;
  let replacedHost: string | null | undefined;
  const onChunk: SitemapSink['onChunk'] = (chunk, childLocs) => {
    for (const loc of childLocs) {
      const child = createChild(request, chunk.record, loc, scope);
      if (child) sink.onChild(child);
      else sink.onInvalidChild(loc);
    }
    const pages = extractMisfiledChildren(request, chunk, scope, sink.onChild);
    // The first entry decides. A later entry on a placeholder host is an isolated mistake.
    for (let index = 0; replacedHost === undefined && index < pages.length; index++) {
      const url = scope.parseEntry(pages[index]!.loc, chunk.base);
      if (url) replacedHost = scope.isPlaceholderHost(url) ? url.host : null;
    }
    if (replacedHost) replaceHost(pages, replacedHost, chunk.base, scope);
    return sink.onPages({
      ...chunk,
      pages,
      declaredRecord,
      replacedHost: replacedHost ?? undefined,
    });
  };

  for (const href of getUrlsToTry(request, scope)) {
    const isRequestedUrl = href === request.href;
    const candidate = { ...request, href, isDeclared: isRequestedUrl && request.isDeclared };
    const record = await fetchSitemap(downloader, candidate, { ...sink, onChunk });
    const next = record.nextPage && createChild(request, record, record.nextPage, scope);
    if (next) sink.onChild({ ...next, depth: request.depth, isDeclared: request.isDeclared });
    if (record.format) return record;
    if (!isRequestedUrl) continue;
    declaredRecord = record;
    if (!isNotFoundStatus(record.status) && !record.connectionError) break;
  }
  return declaredRecord ?? createSitemapRecord(request.href);
}

/** A declared sitemap that is missing may be at the same path on the site, or beside its index. */
function getUrlsToTry(request: SitemapRequest, scope: Scope): Iterable<string> {
  const { href, parent, index, subdomain } = request;
  if (!request.isDeclared || parent === null) return [href];
  const url = new URL(href);
  const { pathname, search } = url;
  const fileName = `.${pathname.slice(pathname.lastIndexOf('/'))}${search}`;
  const fallbacks = [replaceOrigin(url, subdomain ? new URL(parent) : scope.site).href];
  if (index) fallbacks.push(new URL(fileName, parent).href);

  const urls = new Set(scope.isPlaceholderHost(url) ? [...fallbacks, href] : [href, ...fallbacks]);
  for (let ancestor = index; ancestor; ancestor = ancestor.index) {
    if (ancestor.href !== href) urls.delete(ancestor.href);
  }
  return urls;
}

/** Generators confuse `<url>` and `<sitemap>`. Returns the entries that are pages. */
function extractMisfiledChildren(
  request: SitemapRequest,
  { record, base, pages }: SitemapChunk,
  scope: Scope,
  onChild: SitemapTreeSink['onChild'],
): Entry[] {
  const isIndex = record.format === 'index';
  const pattern = isIndex ? SITEMAP_NAME_OR_EXTENSION : SITEMAP_NAME;
  const hasSitemapName = ({ loc }: Entry): boolean => pattern.test(loc);
  if (!pages.some(hasSitemapName)) return pages;
  return pages.filter((entry) => {
    const child = hasSitemapName(entry) && createChild(request, record, entry.loc, scope);
    if (!child) return true;
    const asPage: EntryBatch = { source: 'sitemap', entries: [entry], base };
    onChild(isIndex ? child : { ...child, isDeclared: false, asPage });
    return false;
  });
}

function createChild(
  index: SitemapRequest,
  record: SitemapRecord,
  loc: string,
  scope: Scope,
): SitemapRequest | undefined {
  if (PLACEHOLDER.test(loc)) return undefined;
  const base = new URL(record.finalUrl);
  const url = scope.parseEntry(loc, base) ?? parseWebUrl(loc, base);
  if (!url) return undefined;
  return {
    href: stripFragment(url.href),
    parent: index.isDeclared ? record.url : record.finalUrl,
    isDeclared: true,
    subdomain: index.subdomain,
    index,
    depth: index.depth + 1,
  };
}

function replaceHost(pages: Entry[], host: string, base: URL, scope: Scope): void {
  const site = scope.contains(base) ? base : scope.site;
  for (const entry of pages.flatMap((page) => [page, ...(page.alternates ?? [])])) {
    const url = scope.parseEntry(entry.loc, base);
    if (url && stripWww(url.host) === stripWww(host)) entry.loc = replaceOrigin(url, site).href;
  }
}
