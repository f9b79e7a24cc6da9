import { FetchError, type Redirect } from '@mapmill/http';
import type { Scope } from '@mapmill/urls';
import type { Downloader } from '../download/downloader.ts';
import { fetchPage, type FetchedPage } from '../download/fetch-page.ts';
import { createOffSiteIssue, getRequestIssue } from '../download/page-issues.ts';
import type { Entry } from '../model/entry.ts';
import type { Issue } from '../model/issue.ts';
import type { PageContent } from '../parsers/html/parse-page.ts';

const MAX_META_REDIRECTS = 3;

export interface SeedPage {
  /** Where the request for the seed ended, on any site. */
  landing: { url: URL; redirects: Redirect[]; error?: FetchError };
  /** The last page of this site that was read, after any pages that only redirect. */
  url: URL;
  status: number | null;
  /** The content of that page, if it could be read. */
  content: PageContent | undefined;
  /** `links`, `sitemaps` and `feeds` include those of the pages that only redirect. */
  links: Entry[];
  sitemaps: URL[];
  feeds: URL[];
  /** Each response, so that a crawl does not request it again. */
  responses: FetchedPage[];
  isSitemap: boolean;
  wasRendered: boolean;
  /** The map was stopped before the end of the page. */
  wasInterrupted: boolean;
  issue: Issue | undefined;
}

export function createEmptySeedPage(url: URL): SeedPage {
  return {
    landing: { url, redirects: [] },
    url,
    status: null,
    content: undefined,
    links: [],
    sitemaps: [],
    feeds: [],
    responses: [],
    isSitemap: false,
    wasRendered: false,
    wasInterrupted: false,
    issue: undefined,
  };
}

/** Reads the seed page without a browser, through any pages that only redirect. */
export async function readSeedPage(
  downloader: Downloader,
  seed: URL,
  scope: Scope,
): Promise<SeedPage> {
  const page = createEmptySeedPage(seed);
  const visited = new Set<string>();
  try {
    let next: URL | undefined = seed;
    while (next && !visited.has(next.href) && visited.size <= MAX_META_REDIRECTS) {
      const response = await fetchPage(downloader, next, { isSeed: true });
      if (visited.size === 0) page.landing = { url: response.url, redirects: response.redirects };
      visited.add(next.href);
      next = addResponse(page, response, seed, scope);
    }
  } catch (error) {
    if (!(error instanceof FetchError)) throw error;
    if (visited.size === 0) page.landing.error = error;
    page.issue = getRequestIssue(seed, error);
    page.wasInterrupted = error.kind === 'closed';
  }
  return page;
}

/** Returns the URL that the response's HTML redirects to, if any. */
function addResponse(
  page: SeedPage,
  response: FetchedPage,
  seed: URL,
  scope: Scope,
): URL | undefined {
  const { url, status, content, isSitemap, issue, wasInterrupted } = response;
  page.responses.push(response);
  Object.assign(page, { status, isSitemap });
  if (isSitemap) return undefined;
  if (!scope.contains(url)) {
    page.issue = createOffSiteIssue(seed, url);
    return undefined;
  }
  Object.assign(page, { url, content, issue, wasInterrupted });
  if (!content) return undefined;

  page.links = page.links.concat(content.links);
  page.sitemaps.push(...content.sitemaps);
  page.feeds.push(...content.feeds);
  const redirect = content.redirect && scope.resolveAlias(content.redirect);
  if (!redirect || scope.contains(redirect)) return redirect;
  page.issue ??= createOffSiteIssue(seed, redirect);
  return undefined;
}
