import {
  APP,
  BLOG,
  DOCS,
  FAR_WIKI,
  MANUAL,
  getPageDate,
  SHOP,
  SMALL_SITES,
  WIKI,
  type AnyShape,
  type WikiShape,
} from '../site/site-shape.ts';

export type PeerName =
  | 'crawlberg'
  | 'crawlee'
  | 'crawleeBrowser'
  | 'script'
  | 'sitemapper'
  | 'spider'
  | 'usp';

export interface Scenario {
  site: AnyShape;
  command?: 'map' | 'batch' | 'audit';
  /** Ordered from fastest to slowest. */
  peers?: PeerName[];
  limit?: number;
  format?: 'markdown' | 'json' | 'ndjson' | 'csv';
  /** Additional flags for mapmill. */
  flags?: string[];
  /** Selects the pages that are expected with `flags`. */
  isExpected?: (path: string, page: number) => boolean;
  /** Another path of the page `/`. A tool may list either or both, which counts as one page. */
  rootAlias?: string;
  /** Every link must have a fingerprint. */
  fingerprints?: boolean;
}

const buildConfigFlags = (options: object) => ['--config', JSON.stringify(options)];

const SITEMAP_PEERS: PeerName[] = ['crawlberg', 'sitemapper', 'crawlee', 'usp'];
const FOLLOW_LINKS = ['--follow-links=always'];

/** Scenarios that the peers also support. */
export const COMPARISON: Record<string, Scenario> = {
  batch: { site: SMALL_SITES, command: 'batch', peers: ['script'] },
  'https-batch': { site: { ...SMALL_SITES, https: true }, command: 'batch', peers: ['script'] },
  docs: { site: DOCS, peers: SITEMAP_PEERS },
  blog: { site: BLOG, peers: ['sitemapper', 'crawlberg', 'crawlee', 'usp'] },
  shop: { site: SHOP, peers: SITEMAP_PEERS },
  'shop-limit': { site: SHOP, limit: 5000, peers: SITEMAP_PEERS },
  wiki: { site: WIKI, flags: FOLLOW_LINKS, peers: ['spider'] },
  'far-wiki': { site: FAR_WIKI, flags: FOLLOW_LINKS, peers: ['spider'] },
  'https-far-wiki': { site: { ...FAR_WIKI, https: true }, flags: FOLLOW_LINKS, peers: ['spider'] },
  app: { site: APP, flags: FOLLOW_LINKS, peers: ['crawleeBrowser'] },
  manual: { site: MANUAL, rootAlias: '/index.html', peers: ['spider'] },
};

const createAuditScenario = (articles: number, shape: Partial<WikiShape> = {}): Scenario => ({
  site: { ...WIKI, ...shape, articles, hasSitemapErrors: true },
  command: 'audit',
  format: 'json',
});

const createFingerprintScenario = (articles: number): Scenario => ({
  site: { ...WIKI, articles },
  format: 'json',
  flags: [...FOLLOW_LINKS, '--check-pages'],
  fingerprints: true,
});

/** Features and shapes of input, run by mapmill alone. */
export const WIDTH: Record<string, Scenario> = {
  audit: createAuditScenario(1000),
  'audit-10x': createAuditScenario(10_000),
  'audit-100x': {
    ...createAuditScenario(100_000, { isLinksOnly: true }),
    flags: ['--max-pages=110000'],
  },
  fingerprints: createFingerprintScenario(1000),
  'fingerprints-10x': createFingerprintScenario(10_000),
  'app-10x': { site: { ...APP, routes: 3000 }, flags: FOLLOW_LINKS },
  json: { site: SHOP, format: 'json' },
  ndjson: { site: SHOP, format: 'ndjson' },
  csv: { site: SHOP, format: 'csv' },
  'search-phrase': {
    site: SHOP,
    flags: ['--search', 'Brass-Hinge'],
    isExpected: (path) => path.includes('brass-hinge'),
  },
  'search-words': {
    site: SHOP,
    flags: ['--search-words', 'cordless lantern storage'],
    isExpected: (path) => /cordless|lantern|storage/.test(path),
  },
  'path-filters': {
    site: SHOP,
    flags: buildConfigFlags({
      includePaths: ['^/(tools|paint|tiles)/'],
      excludePaths: ['-drill-\\w+$'],
    }),
    isExpected: (path) => /^\/(?:tools|paint|tiles)\//.test(path) && !path.includes('-drill-'),
  },
  'modified-since': {
    site: SHOP,
    flags: buildConfigFlags({ modifiedSince: '2025-06-01' }),
    isExpected: (_path, page) => getPageDate(page) >= '2025-06-01',
  },
  robots: { site: { ...SHOP, robotsRules: 500 }, flags: ['--respect-robots-txt'] },
  'huge-document': { site: { documents: 1, entriesEach: 500_000, latencyMs: 30 } },
  'non-ascii': { site: { ...SHOP, documents: 10, nonAscii: true } },
  'heavy-markup': { site: { ...SHOP, entriesEach: 5000, heavyMarkup: true } },
  duplicates: { site: { ...SHOP, distinctPages: 30_000 } },
  'tiny-sitemaps': { site: { documents: 5000, entriesEach: 5, latencyMs: 5 } },
  'https-docs': { site: { ...DOCS, https: true } },
  'https-blog': { site: { ...BLOG, https: true } },
  'https-shop': { site: { ...SHOP, https: true } },
  'ten-million': { site: { ...SHOP, documents: 200 } },
};
