import { findAssetRoot, type SeedPage } from '../inventory/reader.ts';

/** Software whose sitemap URL works without the web server's rewrite rules. */
const SOFTWARE = [
  {
    generator: /^WordPress/im,
    // The API URL has precedence, because WordPress may be installed in a subdirectory of the site.
    paths: [/(?:index\.php\/)?wp-json\/|(?:index\.php)?\?rest_route=/, /wp-(?:includes|content)\//],
    sitemap: '?sitemap=index',
  },
  { generator: /^DokuWiki/im, paths: [/lib\/exe\/\w+\.php/], sitemap: 'doku.php?do=sitemap' },
  {
    generator: /^MediaWiki/im,
    paths: [/api\.php\?action=rsd|load\.php\?lang=/],
    sitemap: 'rest.php/site/v1/sitemap/0',
  },
  { generator: /^TYPO3/im, paths: [/typo3(?:conf|temp)\//], sitemap: '?type=1533906435' },
  {
    generator: /^SPIP/im,
    paths: [/plugins-dist\/|local\/cache-(?:css|js)\//],
    sitemap: 'spip.php?page=sitemap.xml',
  },
  {
    generator: /^OpenCart/im,
    paths: [/catalog\/view\/(?:theme|javascript)\//],
    sitemap: 'index.php?route=extension/feed/google_sitemap',
  },
];

/** Candidate sitemap URLs for the page's software, in the directory that its assets indicate. */
export function getSoftwareSitemaps(page: Omit<SeedPage, 'html' | 'links'>): URL[] {
  return SOFTWARE.flatMap(({ generator, paths, sitemap }) => {
    const root = paths.map((path) => findAssetRoot(page, path)).find(Boolean);
    if (root) return new URL(sitemap, root);
    if (!generator.test(page.generators)) return [];
    const candidates = new Set(['./', '/'].map((path) => new URL(path + sitemap, page.url).href));
    return [...candidates].map((href) => new URL(href));
  });
}
