// Builds crawler results for unit tests.
import { isComplete, isFeed, RESULT_SCHEMA_VERSION } from '@mapmill/contracts';

export const SITE = 'https://a.example';

export const buildLink = (path, overrides = {}) => ({
  url: SITE + path,
  source: 'sitemap',
  ...overrides,
});
export const getPaths = (links) => links.map(({ url }) => url.slice(SITE.length));

/** A sitemap or feed. `pages` are paths or links. */
export const buildSitemap = (path, pages = [], overrides = {}) => ({
  url: SITE + path,
  parent: null,
  format: 'urlset',
  status_code: 200,
  entries: pages.length,
  bytes: 100,
  outcome: 'read',
  pages,
  ...overrides,
});

export const buildIndex = (...children) => [
  buildSitemap('/index.xml', [], { format: 'index', entries: children.length }),
  ...children.map((child) => ({ ...child, parent: `${SITE}/index.xml` })),
];

/** Returns `coverage` and `complete`. `pageCoverage` is the coverage without any document. */
function getCoverageFields({ sitemap_details: documents, truncated }, pageCoverage) {
  const formats = documents
    .filter(({ entries, outcome }) => entries > 0 && ['read', 'partial'].includes(outcome))
    .flatMap(({ format }) => (format === 'index' ? [] : [format]));
  const documentCoverage = formats.every(isFeed) ? 'feed' : 'sitemap';
  const coverage =
    pageCoverage === 'links' || formats.length === 0 ? pageCoverage : documentCoverage;
  return { coverage, complete: !truncated && isComplete(coverage, documents) };
}

export function buildMap(documents, { pageLinks = [], follows = false, ...metadata } = {}) {
  const createLinkMapper = (source) => (page) =>
    typeof page === 'string' ? buildLink(page, { source }) : page;
  const all = [
    ...documents.flatMap(({ pages, format }) =>
      pages.map(createLinkMapper(format === 'rss' ? 'feed' : 'sitemap')),
    ),
    ...pageLinks.map(createLinkMapper('page')),
  ];
  const links = [...Map.groupBy(all, ({ url }) => url).values()].map(([first]) => first);
  const sources = { sitemap_details: documents, truncated: false, ...metadata };
  return {
    url: `${SITE}/`,
    schema_version: RESULT_SCHEMA_VERSION,
    total: links.length,
    truncated_by: null,
    diagnostics: [],
    page_status_code: 200,
    selection: follows ? { followLinks: 'always' } : {},
    ...getCoverageFields(sources, follows ? 'links' : 'page'),
    ...sources,
    links,
    batches: [links],
  };
}
