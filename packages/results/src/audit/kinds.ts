import type { FindingKind, Severity } from '@mapmill/contracts';

/** The data that a map must contain for a finding kind to be evaluated. */
export type Requirement =
  | 'sitemaps'
  | 'sitemap_search'
  | 'checks'
  | 'audit'
  | 'links'
  | 'link_graph'
  | 'complete_sitemaps'
  | 'complete_crawl';

export const FINDING_DEFINITIONS: Record<
  FindingKind,
  [severity: Severity, requirement: Requirement, title: string]
> = {
  dead_entry: ['error', 'checks', 'Sitemap entries that are dead'],
  redirected_entry: ['warning', 'checks', 'Sitemap entries that redirect'],
  noindex_entry: ['error', 'checks', 'Sitemap entries marked noindex'],
  non_canonical_entry: ['warning', 'checks', 'Sitemap entries with another canonical URL'],
  disallowed_entry: ['error', 'audit', 'Sitemap entries that robots.txt disallows'],
  invalid_entry: ['error', 'sitemaps', 'Sitemap entries without a valid URL'],
  off_site_entry: ['warning', 'sitemaps', 'Sitemap entries on another host'],
  in_multiple_sitemaps: ['notice', 'audit', 'Entries in more than one sitemap'],
  missing_from_sitemap: ['warning', 'complete_sitemaps', 'Pages that no sitemap lists'],
  orphan: ['warning', 'complete_crawl', 'Orphans: sitemap entries without inlinks'],
  broken_link: ['error', 'links', 'Broken links'],
  soft_404: ['error', 'link_graph', 'Missing pages without an error status'],
  redirect_chain: ['warning', 'link_graph', 'URLs that redirect more than once'],
  hreflang_error: ['warning', 'link_graph', 'Errors in hreflang annotations'],
  no_sitemap: ['warning', 'sitemap_search', 'No sitemap with pages'],
  unreadable_sitemap: ['error', 'sitemaps', 'Sitemaps that are missing or cannot be read'],
  too_many_entries: ['error', 'sitemaps', 'Sitemaps with over 50,000 entries'],
  sitemap_too_large: ['error', 'sitemaps', 'Sitemaps over 50 MiB'],
  no_namespace: ['error', 'audit', "Sitemaps without the protocol's namespace"],
  relative_url: ['error', 'audit', 'Relative URLs in sitemaps'],
  unescaped_url: ['error', 'audit', 'Unescaped URLs in sitemaps'],
  url_too_long: ['error', 'audit', 'Sitemap URLs over 2,048 characters'],
  bad_lastmod: ['warning', 'audit', 'Invalid lastmod dates'],
  bad_priority: ['warning', 'audit', 'Invalid priorities'],
  bad_changefreq: ['warning', 'audit', 'Invalid changefreq values'],
};

/** The kinds whose URLs get their inlinks from the link graph. */
export const LINK_TARGET_KINDS: ReadonlySet<FindingKind> = new Set([
  'dead_entry',
  'redirected_entry',
  'noindex_entry',
  'non_canonical_entry',
  'disallowed_entry',
  'missing_from_sitemap',
  'broken_link',
  'soft_404',
  'redirect_chain',
]);
