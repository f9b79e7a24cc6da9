// A site without findings, and a site with one finding of most kinds.
import { buildHtmlPage, buildSitemapIndex, startSite, buildUrlset } from '../support/site.ts';

const buildAnchors = (paths) => paths.map((path) => `<a href="${path}">A page</a>`).join('');
const buildRobotsTxt = (origin) =>
  `User-agent: *\nDisallow: /private\nSitemap: ${origin}/index.xml\n`;

/**
 * `published` is the origin in the site's documents, such as the production origin on a preview.
 */
export const startCleanSite = (published?: string) =>
  startSite((origin) => {
    const named = published ?? origin;
    const buildPage = (path, body = '') =>
      buildHtmlPage(body, `<link rel="canonical" href="${named}${path}">`);
    return {
      '/robots.txt': buildRobotsTxt(named),
      '/index.xml': buildSitemapIndex([`${named}/pages.xml`]),
      '/pages.xml': buildUrlset([
        `${named}/`,
        { loc: `${named}/about`, lastmod: '2026-01-01', changefreq: 'daily', priority: 0.5 },
        `${named}/docs/`,
      ]),
      '/': buildPage(
        '/',
        buildAnchors(['/about', '/thanks', '/old-docs', '/about-copy', '/private/area', '/logout']),
      ),
      '/about': buildPage('/about', buildAnchors(['/'])),
      '/docs/': buildPage('/docs/'),
      // These pages are correctly omitted from the sitemaps.
      '/thanks': buildHtmlPage('', '<meta name="robots" content="noindex">'),
      '/old-docs': { status: 301, headers: { location: '/docs/' } },
      '/about-copy': buildPage('/about'),
    };
  });

const VALID_PATHS = ['/fine', '/twice', '/relative', '/caf%C3%A9', '/dated', '/ranked', '/often'];

export const startFaultySite = () =>
  startSite((origin) => {
    const toUrls = (...paths) => paths.map((path) => origin + path);
    return {
      ...Object.fromEntries(
        [...VALID_PATHS, '/orphan', '/unlisted'].map((path) => [path, buildHtmlPage()]),
      ),
      '/robots.txt': `${buildRobotsTxt(origin)}Sitemap: ${origin}/missing.xml\n`,
      '/index.xml': buildSitemapIndex(toUrls('/pages.xml', '/sloppy.xml')),
      '/pages.xml': buildUrlset(
        toUrls(
          '/',
          '/fine',
          '/twice',
          '/dead',
          '/moved',
          '/hidden',
          '/copy',
          '/private/page',
          '/orphan',
        ),
      ),
      '/sloppy.xml': buildUrlset([
        ...toUrls('/twice', '/café'),
        '/relative',
        'https://:80/page',
        'https://elsewhere.test/page',
        { loc: `${origin}/dated`, lastmod: 'last Tuesday' },
        { loc: `${origin}/ranked`, priority: 7 },
        { loc: `${origin}/often`, changefreq: 'sometimes' },
      ]).replace(/ xmlns="[^"]*"/, ''),
      '/': buildHtmlPage(buildAnchors([...VALID_PATHS, '/hidden', '/copy', '/unlisted'])),
      '/fine': buildHtmlPage(buildAnchors(['/broken'])),
      '/moved': { status: 301, headers: { location: '/fine' } },
      '/hidden': buildHtmlPage('', '<meta name="robots" content="noindex">'),
      '/copy': buildHtmlPage('', `<link rel="canonical" href="${origin}/fine">`),
    };
  });

/** The expected path of each finding of `startFaultySite`. */
export const EXPECTED_FINDINGS = {
  dead_entry: '/dead',
  redirected_entry: '/moved',
  noindex_entry: '/hidden',
  non_canonical_entry: '/copy',
  disallowed_entry: '/private/page',
  invalid_entry: '/',
  off_site_entry: '/',
  in_multiple_sitemaps: '/twice',
  missing_from_sitemap: '/unlisted',
  orphan: '/orphan',
  broken_link: '/broken',
  unreadable_sitemap: '/missing.xml',
  no_namespace: '/sloppy.xml',
  relative_url: '/sloppy.xml',
  unescaped_url: '/sloppy.xml',
  bad_lastmod: '/sloppy.xml',
  bad_priority: '/sloppy.xml',
  bad_changefreq: '/sloppy.xml',
};
