// Maps a site twice with the real crawler, while its content changes and its sitemaps, feed and
// seed page fail.
import { diffMaps } from '@mapmill/results';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { SITE, startWeb } from '../engine/web.ts';
import { buildHtmlPage, buildRobotsTxt, buildSitemapIndex, buildUrlset } from '../support/site.ts';

const PATHS = [
  ...Array.from({ length: 8 }, (_, n) => `/post/${n}`),
  ...Array.from({ length: 3 }, (_, n) => `/?p=${n}`),
  ...Array.from({ length: 7 }, (_, n) => `/list?flavour=t${n}`),
];
const NEWEST = 3;
const SHARD_SIZE = 6;

/** Failures that are not retried, which keeps the test fast. */
const FAILURES = {
  missing: () => ({ status: 404 }),
  forbidden: () => ({ status: 403 }),
  replaced: () => buildHtmlPage('Back soon'),
  truncated: (route) => (route.body ?? route).slice(0, -40),
  emptied: () => buildUrlset([]),
  undeclared: () => ({ status: 404 }),
};
const PARTS = ['/', '/robots.txt', '/feed', '/all.xml', '/0.xml', '/1.xml', '/2.xml'];

const failures = fc.dictionary(
  fc.constantFrom(...PARTS),
  fc.constantFrom(...Object.keys(FAILURES)),
  {
    maxKeys: 3,
  },
);
const history = fc.record({
  before: fc.shuffledSubarray(PATHS, { minLength: 12 }),
  deleted: fc.subarray(PATHS, { maxLength: 3 }),
  layout: fc.constantFrom('one sitemap', 'index'),
  followLinks: fc.constantFrom('never', 'never', 'auto', 'always'),
  currentFailures: failures,
});

function buildRoutes(paths, layout, broken = {}) {
  const urls = paths.map((path) => SITE + path);
  const isDeclared = (path) => broken[path] !== 'undeclared';
  const getDeclaredUrls = (list) => list.filter(isDeclared).map((path) => SITE + path);
  const shards = Map.groupBy(urls, (_, index) => `/${Math.floor(index / SHARD_SIZE)}.xml`);
  const items = urls.slice(0, NEWEST).map((url) => `<item><link>${url}</link></item>`);
  const buildAnchors = (list) => list.map((url) => `<a href="${url}">A page</a>`).join('');
  const routes = {
    ...Object.fromEntries(paths.map((path) => [path, buildHtmlPage()])),
    ...Object.fromEntries([...shards].map(([path, list]) => [path, buildUrlset(list)])),
    '/all.xml':
      layout === 'index'
        ? buildSitemapIndex(getDeclaredUrls([...shards.keys()]))
        : buildUrlset(urls),
    '/feed': `<rss version="2.0"><channel>${items.join('')}</channel></rss>`,
    '/robots.txt': buildRobotsTxt(...getDeclaredUrls(['/all.xml', '/feed'])),
    '/archive': buildHtmlPage(buildAnchors(urls)),
    '/': buildHtmlPage(buildAnchors(['/archive', ...urls.slice(0, NEWEST)])),
  };
  for (const [path, failure] of Object.entries(broken)) {
    if (routes[path]) routes[path] = FAILURES[failure](routes[path]);
  }
  return routes;
}

async function startChangingSite() {
  const { server, client } = await startWeb({});
  async function map(routes, followLinks) {
    server.routes = routes;
    const result = await client.map(SITE, { browserMode: 'never', followLinks });
    return { ...result, batches: [result.links] };
  }
  return async ({ before, deleted, layout, followLinks, currentFailures }) => {
    const published = PATHS.filter((path) => !before.includes(path)).slice(0, 2);
    const after = [...published, ...before.filter((path) => !deleted.includes(path))];
    const previous = await map(buildRoutes(before, layout), followLinks);
    const current = await map(buildRoutes(after, layout, currentFailures), followLinks);
    const { removed } = await diffMaps(previous, current);
    return { after, removed: removed.map(({ url }) => url.slice(SITE.length)) };
  };
}

test('a published page is never reported as removed, under any failure', async () => {
  const compare = await startChangingSite();
  await fc.assert(
    fc.asyncProperty(history, async (events) => {
      // Pages that move into a child sitemap that was never declared are indistinguishable from
      // deleted pages.
      fc.pre(
        events.before.length > 2 * SHARD_SIZE || events.currentFailures['/2.xml'] !== 'undeclared',
      );
      const { after, removed } = await compare(events);
      expect(removed.filter((path) => ['/', '/archive', ...after].includes(path))).toEqual([]);
    }),
    { seed: 1, numRuns: 150 },
  );
});

test('a deleted page is always reported as removed if nothing fails', async () => {
  const compare = await startChangingSite();
  const hasUniquePath = (path) => !path.startsWith('/list');
  await fc.assert(
    fc.asyncProperty(history, async (events) => {
      const { before, deleted } = events;
      const { after, removed } = await compare({ ...events, currentFailures: {} });
      // A child sitemap that is deleted with its pages is indistinguishable from an undeclared one.
      fc.pre(Math.ceil(after.length / SHARD_SIZE) >= Math.ceil(before.length / SHARD_SIZE));
      const gone = before.filter((path) => deleted.includes(path));
      expect(removed.filter(hasUniquePath)).toEqual(gone.filter(hasUniquePath));
    }),
    { seed: 1, numRuns: 25 },
  );
});
