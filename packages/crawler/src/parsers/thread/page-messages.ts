import type { PageContent } from '../html/parse-page.ts';
import { packEntries, unpackEntries, type PackedEntries } from './messages.ts';

type UrlListField = 'sitemaps' | 'feeds' | 'softwareSitemaps';
type UrlField = 'redirect' | 'canonical';

/** `PageContent` in a form that structured cloning copies quickly. It cannot copy a `URL`. */
export type PackedPage = Omit<PageContent, 'links' | UrlListField | UrlField> &
  Record<UrlListField, string[]> &
  Record<UrlField, string | undefined> & { links: PackedEntries; linkFlags: Uint8Array };

const NOFOLLOW = 1;
const CRAWL_ONLY = 2;

export function packPage(page: PageContent): PackedPage {
  return {
    ...page,
    links: packEntries(page.links),
    linkFlags: Uint8Array.from(
      page.links,
      ({ nofollow, isCrawlOnly }) => (nofollow ? NOFOLLOW : 0) | (isCrawlOnly ? CRAWL_ONLY : 0),
    ),
    sitemaps: page.sitemaps.map(String),
    feeds: page.feeds.map(String),
    softwareSitemaps: page.softwareSitemaps.map(String),
    redirect: page.redirect?.href,
    canonical: page.canonical?.href,
  };
}

export function unpackPage({ linkFlags, ...page }: PackedPage): PageContent {
  const toUrl = (href: string): URL => new URL(href);
  const links = unpackEntries(page.links);
  for (const [index, link] of links.entries()) {
    if (linkFlags[index]! & NOFOLLOW) link.nofollow = true;
    if (linkFlags[index]! & CRAWL_ONLY) link.isCrawlOnly = true;
  }
  return {
    ...page,
    links,
    sitemaps: page.sitemaps.map(toUrl),
    feeds: page.feeds.map(toUrl),
    softwareSitemaps: page.softwareSitemaps.map(toUrl),
    redirect: page.redirect === undefined ? undefined : toUrl(page.redirect),
    canonical: page.canonical === undefined ? undefined : toUrl(page.canonical),
  };
}
