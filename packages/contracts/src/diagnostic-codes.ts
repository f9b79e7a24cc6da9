/** The closed set of `diagnostics[].code`. docs/options-and-results.md explains each. */
export const DIAGNOSTIC_CODES = [
  'limit_reached',
  'deadline_reached',
  'stopped',
  'site_moved',
  'seed_replaced',
  'robots_failed',
  'robots_disallowed',
  'crawl_delay',
  'page_blocked',
  'page_failed',
  'page_not_found',
  'page_too_large',
  'page_redirected_off_site',
  'browser_used',
  'browser_unavailable',
  'browser_failed',
  'sitemap_not_found',
  'sitemap_failed',
  'sitemap_unrecognized',
  'sitemap_cut_off',
  'sitemap_too_large',
  'sitemap_disallowed',
  'sitemap_guess_failed',
  'too_many_sitemaps',
  'sitemaps_too_deep',
  'entries_invalid',
  'entries_garbled',
  'entries_off_site',
  'entries_undated',
  'queries_removed',
  'spellings_merged',
  'subdomains_seen',
  'coverage_limited',
  'host_replaced',
  'sitemap_relocated',
  'entries_lost',
  'links_undecodable',
  'language_unknown',
  'too_many_pages',
  'too_deep',
  'pages_nofollow',
  'pages_not_fetched',
  'pages_need_browser',
  'pages_not_expanded',
  'seed_without_links',
  'seed_page_slow',
  'sitemap_incomplete',
  'inventory_used',
  'inventory_failed',
  'inventory_incomplete',
  'subdomains_without_sitemap',
  'subdomains_unreachable',
  'pages_duplicate',
  'pages_soft_404',
] as const;

export type DiagnosticCode = (typeof DIAGNOSTIC_CODES)[number];

/** The closed set of `sitemap_details[].outcome`. */
export const SITEMAP_OUTCOMES = [
  'read',
  'partial',
  'failed',
  'not_found',
  'disallowed',
  'duplicate',
  'skipped',
] as const;

export type SitemapOutcome = (typeof SITEMAP_OUTCOMES)[number];

/** The closed set of `sitemap_details[].format`. */
export const SITEMAP_FORMATS = ['urlset', 'index', 'text', 'rss', 'rdf', 'atom'] as const;

export type SitemapFormat = (typeof SITEMAP_FORMATS)[number];

/** The closed set of `evidence.breaches[].kind`. */
export const SITEMAP_VIOLATIONS = [
  'no_namespace',
  'relative_url',
  'unescaped_url',
  'bad_lastmod',
  'bad_priority',
  'bad_changefreq',
  'url_too_long',
  'hreflang_error',
] as const;

export type SitemapViolation = (typeof SITEMAP_VIOLATIONS)[number];
