import type { Evidence } from '@mapmill/contracts';
import { classifyQuery, getPageKey } from '@mapmill/urls';
import { isDeadChain, type PageResult } from '../model/page-record.ts';
import type { LinkGraph } from '../state/link-graph.ts';
import type { PageStore } from '../state/page-store.ts';
import type { SitemapEvidence } from './sitemap-evidence.ts';

/** These bound the size of a stored result. */
const MAX_TOTAL_INLINKS = 200_000;
const MAX_UNREAD_PAGES = 1000;

type BrokenLink = Evidence['broken_links'][number];

export interface AuditState {
  graph: LinkGraph;
  pages: PageStore;
  sitemaps: SitemapEvidence;
  /** The request URLs of the sitemap entries. */
  entryUrls: readonly string[];
  /**
   * Where visitors start. Without any, as when the seed is a sitemap, an entry is an orphan only if
   * no page links to it.
   */
  seedUrls: readonly string[];
}

/** Returns undefined unless `chain`, the results for a link on `foundOn`, shows that it is broken. */
export function toBrokenLink(
  chain: readonly PageResult[],
  foundOn: string,
): BrokenLink | undefined {
  const { outcome, status } = chain.at(-1) ?? {};
  if (status === undefined || outcome === 'blocked') return undefined;
  if (status < 400 && !isDeadChain(chain)) return undefined;
  const link: BrokenLink = { url: chain[0]!.url, found_on: foundOn, status_code: status };
  if (status < 400 && chain.some((result) => result.isSoft404)) link.soft_404 = true;
  const target = getRedirects(chain).at(-1)?.redirectUrl;
  if (target) link.redirects_to = target;
  return link;
}

/** An audit's broken links, redirect chains, inlinks, orphans and unread pages. */
export function buildAuditEvidence(state: AuditState): Partial<Evidence> {
  const { graph, pages, sitemaps, entryUrls, seedUrls } = state;
  const results = [...pages.values()];
  const groups = Object.groupBy(results, (result) => classifyTarget(result, state));
  const { broken = [], redirecting = [], unindexable = [], unlisted = [] } = groups;
  const getUrl = ({ url }: PageResult): string => url;
  // In descending order of priority, since later targets get one inlink at `MAX_TOTAL_INLINKS`.
  const targets = new Set([
    ...[broken, redirecting, unindexable].flat().map(getUrl),
    ...sitemaps.disallowedEntries,
    ...unlisted.map(getUrl),
  ]);
  const inlinks = graph.getInlinks(targets, MAX_TOTAL_INLINKS);
  const entries = new Set(entryUrls);
  const unread = [...findUnreadPages(results, sitemaps)];
  return {
    broken_links: broken.flatMap(({ url }) => {
      const foundOn = inlinks.get(url)?.inlinks[0]?.url;
      return (foundOn && toBrokenLink(pages.getChain(url), foundOn)) || [];
    }),
    redirect_chains: redirecting.flatMap(({ url }) => {
      const chain = pages.getChain(url);
      const redirects = getRedirects(chain);
      const isPublished = inlinks.has(url) || entries.has(url);
      if (redirects.length < 2 || !isPublished || chain.at(-1)?.outcome === 'blocked') return [];
      return { url, targets: redirects.flatMap(({ redirectUrl }) => redirectUrl ?? []) };
    }),
    inlinks: Array.from(inlinks, ([url, links]) => ({ url, ...links })),
    unlinked: findOrphans(graph, results, entryUrls, seedUrls),
    unread_count: unread.length,
    unread: unread.slice(0, MAX_UNREAD_PAGES),
  };
}

function getRedirects(chain: readonly PageResult[]): PageResult[] {
  return chain.filter(({ redirectUrl }) => redirectUrl);
}

/** The kind of finding that a fetched URL may get, for which its inlinks are needed. */
function classifyTarget(
  { url, redirectUrl, metadata }: PageResult,
  { pages, sitemaps, entryUrls }: AuditState,
): 'broken' | 'redirecting' | 'unindexable' | 'unlisted' | 'none' {
  if (toBrokenLink(pages.getChain(url), '')) return 'broken';
  if (redirectUrl) return 'redirecting';
  if (entryUrls.length === 0) return 'none';
  const isIndexable = !metadata?.noindex && !metadata?.canonical;
  if (sitemaps.mayHaveEntry(url)) return isIndexable ? 'none' : 'unindexable';
  return isIndexable ? 'unlisted' : 'none';
}

/** The pages whose links are unknown, although they may exist for search engines. */
function* findUnreadPages(
  results: PageResult[],
  sitemaps: SitemapEvidence,
): Generator<{ url: string; detail: string }, void> {
  for (const { url, outcome, status = 0, error } of results) {
    if (outcome === 'needs_browser') yield { url, detail: 'it needs JavaScript' };
    else if (outcome === 'blocked') {
      yield { url, detail: `blocked with ${status < 400 ? 'a bot check' : `HTTP ${status}`}` };
    } else if (outcome === 'failed') {
      yield { url, detail: error ?? (status < 300 ? 'its body is truncated' : `HTTP ${status}`) };
    }
  }
  for (const url of sitemaps.unfetchableUrls) {
    yield { url, detail: 'robots.txt does not allow mapmill to fetch it' };
  }
}

function findOrphans(
  graph: LinkGraph,
  results: PageResult[],
  sitemapUrls: readonly string[],
  seedUrls: readonly string[],
): string[] {
  const variants = Map.groupBy(results, ({ url }) => getViewKey(url));
  if (seedUrls.length === 0) {
    const linked = results.flatMap(({ url }) => (graph.hasInlinks(url) ? url : []));
    const targets = results.flatMap(({ redirectUrl }) => redirectUrl ?? []);
    const linkedKeys = new Set([...linked, ...targets].map(getViewKey));
    return sitemapUrls.filter((url) => !linkedKeys.has(getViewKey(url)));
  }
  const homeVariants = seedUrls.flatMap((url) => variants.get(getViewKey(url)) ?? []);
  return graph.findUnreachable(
    sitemapUrls,
    homeVariants.map(({ url }) => url),
    (url) => {
      const key = getViewKey(url);
      const group = variants.get(key) ?? [];
      variants.delete(key);
      return group.flatMap((result) => [result.url, result.redirectUrl ?? result.url]);
    },
  );
}

/** A view of a page, such as its second page of results, counts as the page. */
function getViewKey(url: string): string {
  if (!url.includes('?')) return getPageKey(url);
  const { origin, pathname, search, hash } = new URL(url);
  const isView = search !== '' && classifyQuery(pathname, search) === 'view';
  return getPageKey(isView ? origin + pathname + hash : url);
}
