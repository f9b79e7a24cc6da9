import type { DiagnosticCode } from '@mapmill/contracts';
import { formatBytes, formatCount, formatDuration } from '@mapmill/text';
import {
  CHANGE_CLIENT,
  FOLLOW_PAGE_LINKS,
  IGNORE_ROBOTS_TXT,
  INSTALL_BROWSER,
  raiseOption,
  RETRY,
  setOption,
  USE_BROWSER,
} from './remedies.ts';
import type { AdviceContext, Explanation } from './types.ts';

const ACCESS_DENIED_STATUSES = new Set([401, 402, 403, 406, 451, 999]);

const LIMITED_COVERAGES: Record<string, Pick<Explanation, 'title' | 'cause'>> = {
  page: {
    title: 'Only one page’s links were read',
    cause: 'No sitemap was read, so the site probably has more pages than these.',
  },
  feed: {
    title: 'Only a feed was found, no sitemap',
    cause: 'A feed lists the latest posts, so the site probably has more pages than these.',
  },
};

/** The cause and remedy of every diagnostic code. */
export const DIAGNOSTIC_EXPLANATIONS: Record<DiagnosticCode, Explanation> = {
  limit_reached: {
    title: 'Stopped at the URL limit',
    cause: 'The site has more URLs than the limit.',
    ...raiseOption('limit'),
    describe: ({ config: { limit } }) =>
      limit ? { title: `Stopped at the limit of ${formatCount(limit, 'URL')}` } : undefined,
  },
  deadline_reached: {
    title: 'The map timed out',
    cause: 'The timeout expired before all sources were read.',
    ...raiseOption('timeout'),
    describe: ({ config: { timeout } }) =>
      timeout ? { title: `Timed out after ${formatDuration(timeout)}` } : undefined,
  },
  stopped: {
    title: 'The map was stopped',
    cause: 'It was stopped on request before all sources were read.',
    remedy: 'Map the site again, and let the map finish.',
  },
  too_many_sitemaps: {
    title: 'Stopped at the sitemap limit',
    cause: 'The site has more sitemaps than the map may read.',
    ...raiseOption('maxSitemaps'),
    describe: ({ config: { maxSitemaps: count } }) =>
      count ? { title: `Stopped after ${formatCount(count, 'sitemap')}` } : undefined,
  },
  sitemaps_too_deep: {
    title: 'Sitemap indexes are nested too deeply',
    cause: 'The deepest sitemaps were not read, and no option raises that limit.',
    ...FOLLOW_PAGE_LINKS,
  },
  too_many_pages: {
    title: 'Stopped at the page limit',
    cause: 'The site has more pages than the map may fetch or queue.',
    ...raiseOption('maxPages'),
    describe: ({ config: { maxPages: count } }) =>
      count ? { title: `Stopped after ${formatCount(count, 'page')}` } : undefined,
  },
  too_deep: {
    title: 'Stopped at the maximum depth',
    cause: 'The deepest fetched pages link to further pages.',
    ...setOption('maxDepth', undefined, 'Map to any depth'),
    describe: ({ config: { maxDepth: depth } }) =>
      depth ? { title: `Stopped at a depth of ${formatCount(depth, 'link')}` } : undefined,
  },
  site_moved: {
    title: 'The site has moved',
    cause: 'The seed redirects to another host, which was mapped instead.',
    remedy: 'Use the new URL as the seed.',
  },
  seed_replaced: {
    title: 'Another origin was mapped',
    cause: 'The seed was unreachable, so a variant with another scheme or host name was mapped.',
    remedy: 'Use the URL in the result as the seed.',
  },
  seed_page_slow: {
    title: 'The seed page responded slowly',
    cause:
      'The sitemaps were listed before the seed page responded, so its link titles, languages and redirect were not applied.',
    remedy:
      'Map the site again. If the seed redirects to another host, use the target as the seed.',
  },
  seed_without_links: {
    title: 'The seed page has no links',
    cause: 'The seed page does not link to any other page of the site.',
    ...USE_BROWSER,
  },
  coverage_limited: {
    title: 'No sitemap with pages was read',
    cause:
      'The list comes from a feed or from the links of one page, so the site probably has more pages.',
    ...FOLLOW_PAGE_LINKS,
    describe: ({ result }) => LIMITED_COVERAGES[result.coverage ?? ''],
  },
  subdomains_seen: {
    title: 'The site links to subdomains',
    cause: 'Subdomains can have pages that this map does not list.',
    remedy: 'Map each subdomain as a separate site.',
  },
  subdomains_without_sitemap: {
    title: 'Some subdomains have no sitemap',
    cause: 'The seed page links to subdomains whose pages no sitemap lists.',
    ...FOLLOW_PAGE_LINKS,
  },
  subdomains_unreachable: {
    title: 'Some subdomains are unreachable',
    cause:
      'The seed page links to subdomains that did not respond, so their sitemaps were not read.',
    remedy: 'Map each of those hosts as a separate site to see its error.',
  },
  robots_failed: {
    title: 'robots.txt could not be used',
    cause:
      'The sitemaps that it declares may be missing. A map that respects it fetches nothing from that host.',
    remedy: RETRY,
  },
  robots_disallowed: {
    title: 'robots.txt disallows URLs',
    cause: 'The map respects robots.txt, so those URLs were neither fetched nor listed.',
    ...IGNORE_ROBOTS_TXT,
  },
  crawl_delay: {
    title: 'robots.txt sets a crawl delay',
    cause: 'The map waited between requests, as Crawl-delay requires.',
    remedy: 'Allow for the delay with a higher `timeout`.',
  },
  page_blocked: {
    title: 'The site blocked mapmill',
    cause:
      'The site rejected requests for pages or responded with a bot check, so their links are missing.',
    remedy: CHANGE_CLIENT,
  },
  page_failed: {
    title: 'Part of the site could not be read',
    cause: 'A request failed, so URLs may be missing. The warnings name the source.',
    remedy: RETRY,
  },
  page_not_found: {
    title: 'The seed page does not exist',
    cause: 'The seed responded with 404 or 410.',
    remedy: 'Check the URL, or use the home page as the seed.',
  },
  page_too_large: {
    title: 'A page is too large',
    cause: 'Only its beginning was read, so some of its links may be missing.',
    remedy: 'No option raises that limit. Map a smaller page of the site, or its sitemap.',
  },
  page_redirected_off_site: {
    title: 'The seed redirects to another site',
    cause: 'The links of the redirect target were not used.',
    remedy: 'To map the other site, use the redirect target as the seed.',
  },
  links_undecodable: {
    title: 'Some links could not be decoded',
    cause:
      'They contain bytes that are invalid in the character encoding of their page, and were dropped.',
    remedy: 'The site must declare the correct encoding, or percent-encode those links.',
  },
  pages_nofollow: {
    title: 'Some pages are marked nofollow',
    cause: 'Their links were not followed, so the pages behind them may be missing.',
    remedy: 'Use one of the missing pages as the seed of another map.',
  },
  pages_not_fetched: {
    title: 'Some pages were not fetched',
    cause:
      'Their URLs suggest an action, such as signing out or deleting, which a request could trigger.',
    remedy: 'None is needed: this protects the state of the site.',
  },
  pages_need_browser: {
    title: 'Some pages need JavaScript',
    cause: 'They were not rendered, so their links may be missing.',
    ...USE_BROWSER,
  },
  pages_not_expanded: {
    title: 'Some pages may have more links',
    cause:
      'Scrolling and "load more" reached their limit, or no click was made because `headers` are set.',
    remedy: 'Map without `headers`, or pass a sitemap that lists the remaining pages.',
  },
  pages_duplicate: {
    title: 'Duplicate pages were omitted',
    cause: 'They repeat the content of a listed page under a related URL.',
    remedy: 'None is needed: the original pages are listed.',
  },
  pages_soft_404: {
    title: 'Some pages are soft 404s',
    cause: 'They do not exist, although the site responds without an error status.',
    remedy: 'The site should remove the links to them and respond with 404.',
  },
  browser_used: {
    title: 'A browser rendered the page',
    cause: 'The page needs JavaScript to show its links.',
    remedy: 'None is needed. `browserMode: "never"` disables rendering.',
  },
  browser_unavailable: {
    title: 'The site needs a browser, and none is available',
    cause: 'Its links appear only when JavaScript runs, so they are missing.',
    remedy: INSTALL_BROWSER,
  },
  browser_failed: {
    title: 'The browser could not render the page',
    cause: 'Links that appear only when JavaScript runs may be missing.',
    remedy: RETRY,
  },
  sitemap_incomplete: {
    title: 'The sitemap is incomplete',
    cause:
      'The seed page links to pages that no sitemap lists, so the site probably has more pages.',
    ...FOLLOW_PAGE_LINKS,
  },
  sitemap_not_found: {
    title: 'Some sitemaps are missing',
    cause: 'A declared sitemap does not exist, so the list may lack pages.',
    ...FOLLOW_PAGE_LINKS,
  },
  sitemap_failed: {
    title: 'A sitemap could not be read',
    cause: 'The request for it failed, so its URLs are missing.',
    ...FOLLOW_PAGE_LINKS,
    describe: describeDeniedSitemap,
  },
  sitemap_unrecognized: {
    title: 'A sitemap has an unknown format',
    cause: 'The response is not a sitemap, a list of URLs or a feed.',
    ...FOLLOW_PAGE_LINKS,
  },
  sitemap_cut_off: {
    title: 'A sitemap is truncated',
    cause: 'The response ended before the end of the document, so the remaining URLs are missing.',
    ...FOLLOW_PAGE_LINKS,
  },
  sitemap_too_large: {
    title: 'A sitemap is too large',
    cause: 'The rest of it was not read.',
    ...raiseOption('maxSitemapBytes'),
    describe: ({ config: { maxSitemapBytes: bytes } }) =>
      bytes ? { title: `A sitemap is larger than ${formatBytes(bytes)}` } : undefined,
  },
  sitemap_disallowed: {
    title: 'robots.txt disallows a sitemap',
    cause: 'The map respects robots.txt, so that sitemap was not fetched.',
    ...IGNORE_ROBOTS_TXT,
  },
  sitemap_guess_failed: {
    title: 'A common sitemap path failed',
    cause: 'A request for an undeclared sitemap URL failed. The site may have no sitemap there.',
    remedy: 'If the site has a sitemap, pass its URL as `sitemap`.',
  },
  sitemap_relocated: {
    title: 'A sitemap was read at another URL',
    cause: 'The declared URL was not usable, and the sitemap was found on the mapped site.',
    remedy: 'The site should correct the declared URL.',
  },
  host_replaced: {
    title: 'A sitemap names the wrong host',
    cause: 'Its entries were listed on the host of the mapped site instead.',
    remedy: 'The site should correct the base URL of its sitemap generator.',
  },
  inventory_used: {
    title: 'An inventory was read',
    cause: 'The site has no complete sitemap, so the page list of its software was read.',
    remedy: 'None is needed. `sitemapMode: "only"` disables inventories.',
  },
  inventory_failed: {
    title: 'An inventory could not be read',
    cause: 'The page list of the site’s software is missing or malformed.',
    ...FOLLOW_PAGE_LINKS,
  },
  inventory_incomplete: {
    title: 'The inventory is incomplete',
    cause: 'The page list of the site’s software does not cover every page.',
    ...FOLLOW_PAGE_LINKS,
  },
  entries_invalid: {
    title: 'Some sitemap entries are invalid',
    cause: 'They have no valid URL, and were dropped.',
    ...FOLLOW_PAGE_LINKS,
  },
  entries_lost: {
    title: 'A sitemap is malformed',
    cause: 'Some of its entries could not be parsed.',
    ...FOLLOW_PAGE_LINKS,
  },
  entries_garbled: {
    title: 'Some sitemap entries are double-encoded',
    cause: 'The site serves UTF-8 text as Latin-1, so those URLs may not exist.',
    remedy: 'Verify them with `checkPages`. The site should correct the encoding of its sitemap.',
  },
  entries_off_site: {
    title: 'Some sitemap entries are on another site',
    cause: 'Their host is outside the mapped site, so they were dropped.',
    remedy: 'If the host belongs to the site, add it to `hostAliases`.',
  },
  entries_undated: {
    title: 'Some entries have no date',
    cause: 'They have no lastmod to compare with `modifiedSince`, and were kept.',
    remedy: 'Filter the result by the presence of `lastmod` to exclude them.',
  },
  language_unknown: {
    title: 'Some URLs have no declared language',
    cause: 'The `language` filter cannot be applied to them, so they were kept.',
    ...setOption('checkPages', true, 'Check the pages'),
  },
  queries_removed: {
    title: 'Query strings were removed',
    cause: 'URLs that differ only in their query were merged.',
    ...setOption('ignoreQueryParameters', false, 'Map with query strings'),
  },
  spellings_merged: {
    title: 'URL variants were merged',
    cause:
      'URLs that differ only in scheme, `www.`, a trailing slash or similar identify one page.',
    remedy: 'None is needed: each page is listed once.',
  },
};

function describeDeniedSitemap({ result }: AdviceContext) {
  const denied = result.sitemap_details?.find(
    ({ outcome, status_code: status }) =>
      outcome === 'failed' && ACCESS_DENIED_STATUSES.has(status ?? 0),
  );
  return (
    denied && {
      title: `The site denied access to a sitemap (HTTP ${denied.status_code})`,
      cause: `Its URLs are missing, and a retry would get the same response. ${CHANGE_CLIENT}`,
    }
  );
}
