// Follows the loop of docs/monitors.md with the real crawler, while a site changes and fails.
import { hash } from 'node:crypto';
import {
  getVerificationOptions,
  isExistingPage,
  loadBaseline,
  verifyPages,
} from '@mapmill/results';
import { mapOptionsSchema } from '@mapmill/contracts';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareMap, toBaselineLink } from '../../apps/worker/src/monitors/compare-map.ts';
import { anchors, redirect, SITE, startWeb } from '../engine/web.ts';
import { buildHtmlPage, buildRobotsTxt, buildSitemapIndex, buildUrlset } from '../support/site.ts';

const SITEMAP_FAILURES = {
  forbidden: () => ({ status: 403 }),
  missing: () => ({ status: 404 }),
  truncated: (body) => body.slice(0, -40),
  empty: () => buildUrlset([]),
};
const OUTAGES = { 'pages 404': { status: 404 }, 'login redirect': redirect('/login', 302) };

const event = fc.record({
  action: fc.constantFrom('add', 'add', 'edit', 'move', 'unlink', 'relink', 'delete', 'retire'),
  target: fc.nat(20),
});
const round = fc.record({
  events: fc.array(event, { maxLength: 3 }),
  failure: fc.option(fc.constantFrom(...Object.keys({ ...SITEMAP_FAILURES, ...OUTAGES })), {
    freq: 3,
    nil: undefined,
  }),
  failingSitemap: fc.constantFrom('/sitemap.xml', '/0.xml', '/1.xml'),
});

/** A site's pages, each with a version and the number of its child sitemap, if any. */
class SiteModel {
  pages = new Map();
  moves = new Map();
  sitemaps = [0, 1, 2];
  #counter = 0;

  constructor() {
    // No event changes these pages, so the site always has some that are listed.
    for (const name of ['a', 'b', 'c']) this.pages.set(`/${name}`, { version: 1, sitemap: 0 });
    for (let target = 0; target < 5; target++) this.apply({ action: 'add', target });
  }

  apply({ action, target }) {
    const paths = [...this.pages.keys()].slice(3);
    const path = paths[target % paths.length];
    const page = this.pages.get(path);
    const sitemap = this.sitemaps[target % this.sitemaps.length];
    const newPath = `/page-${++this.#counter}`;
    if (action === 'add' || action === 'move') this.pages.set(newPath, { version: 1, sitemap });
    if (action === 'retire' && sitemap !== 0) {
      this.sitemaps = this.sitemaps.filter((number) => number !== sitemap);
      // Half of a retired sitemap's pages are deleted with it.
      for (const [index, other] of paths.entries()) {
        if (this.pages.get(other).sitemap === sitemap && index % 2) this.pages.delete(other);
      }
    }
    if (!page) return;
    if (action === 'edit') page.version += 1;
    if (action === 'unlink') page.sitemap = undefined;
    if (action === 'relink') page.sitemap = sitemap;
    if (action === 'move') this.moves.set(path, newPath);
    if (action === 'move' || action === 'delete') this.pages.delete(path);
  }

  get listedPaths() {
    return [...this.pages.keys()].filter((path) =>
      this.sitemaps.includes(this.pages.get(path).sitemap),
    );
  }

  buildRoutes({ failure, failingSitemap }, hasLinks) {
    const routes = {
      '/': buildHtmlPage(hasLinks ? anchors(...this.listedPaths) : ''),
      '/login': buildHtmlPage('Sign in'),
      '/robots.txt': buildRobotsTxt(`${SITE}/sitemap.xml`),
      '/sitemap.xml': buildSitemapIndex(this.sitemaps.map((number) => `${SITE}/${number}.xml`)),
    };
    for (const number of this.sitemaps) {
      const pages = [...this.pages].filter(([, { sitemap }]) => sitemap === number);
      routes[`/${number}.xml`] = buildUrlset(
        pages.map(([path, { version }]) => ({
          loc: SITE + path,
          lastmod: `${2000 + version}-01-01`,
        })),
      );
    }
    for (const [path, target] of this.moves) routes[path] = OUTAGES[failure] ?? redirect(target);
    for (const [path, { version }] of this.pages) {
      routes[path] =
        OUTAGES[failure] ?? buildHtmlPage(`<p>Text of ${path}: ${'more '.repeat(version)}</p>`);
    }
    if (SITEMAP_FAILURES[failure] && routes[failingSitemap])
      routes[failingSitemap] = SITEMAP_FAILURES[failure](routes[failingSitemap]);
    return Object.fromEntries(
      Object.entries(routes).map(([path, route]) => [path, addEtag(route)]),
    );
  }
}

function addEtag(route) {
  const { status, headers, body } = typeof route === 'string' ? { body: route } : route;
  if (status) return route;
  const etag = `"${hash('sha1', body)}"`;
  return (request, response) =>
    request.headers['if-none-match'] === etag
      ? response.writeHead(304, { etag }).end()
      : response.writeHead(200, { ...headers, etag }).end(body);
}

/** A monitor of one site, with the steps of a worker and its state as JSON. */
function createMonitor(client, config) {
  const options = mapOptionsSchema.parse({ browserMode: 'never', ...config });
  let stored = [];
  let log = [];
  return {
    listPaths: () => stored.flatMap(({ links }) => links.filter(isExistingPage).map(getPath)),
    async check() {
      const revalidate = { chunks: log };
      const checkpoint = { chunks: [], append: async (chunk) => void log.push(chunk) };
      log = [];
      const { links, ...metadata } = await client.map(SITE, { ...options, revalidate, checkpoint });
      const map = {
        metadata,
        links: links.map((link) => toBaselineLink(link, false)),
        checkPages: options.checkPages,
      };
      let outcome = await compareMap(loadBaseline(stored), map, undefined);
      if (outcome.plan) {
        const requestPages = (urls) => client.check(urls, getVerificationOptions(options, SITE));
        outcome = await compareMap(
          loadBaseline(stored),
          map,
          await verifyPages(outcome.plan, requestPages),
        );
      }
      if (outcome.diff) stored = JSON.parse(JSON.stringify(outcome.diff.baseline));
      return outcome.diff ?? { changes: [], baselined: 0 };
    },
  };
}

const getPath = ({ url }) => url.slice(SITE.length);

test.for([
  ['default options', {}, 20],
  ['checkPages', { checkPages: true }, 6],
  ['followLinks and checkPages', { followLinks: 'always', checkPages: true }, 6],
])(
  'with %s, an index never loses a live page, and equals the site two checks after its recovery',
  async ([, config, numRuns]) => {
    const { server, client } = await startWeb({});
    const property = fc.asyncProperty(
      fc.array(round, { minLength: 2, maxLength: 6 }),
      async (rounds) => {
        const site = new SiteModel();
        const monitor = createMonitor(client, config);
        /** The version of each page when it was last fetched. */
        const index = new Map();
        const everIndexed = new Set();
        const fetchPage = (path) => index.set(path, site.pages.get(path)?.version);
        async function checkAndUpdateIndex(state) {
          server.routes = site.buildRoutes(state, config.followLinks);
          const { changes, baselined } = await monitor.check();
          for (const change of changes) {
            const path = getPath(change);
            expect(index.has(path), `${change.kind} ${path}`).toBe(change.kind !== 'added');
            if (change.kind === 'removed') index.delete(path);
            else fetchPage(path);
          }
          if (baselined > 0) {
            const current = new Set(monitor.listPaths());
            for (const path of index.keys()) if (!current.has(path)) index.delete(path);
            for (const path of current) if (!index.has(path)) fetchPage(path);
          }
          for (const path of index.keys()) everIndexed.add(path);
          expect(
            [...everIndexed].filter((path) => site.pages.has(path) && !index.has(path)),
          ).toEqual([]);
          return changes;
        }

        for (const state of rounds) {
          for (const item of state.events) site.apply(item);
          await checkAndUpdateIndex(state);
        }
        await checkAndUpdateIndex({});
        await checkAndUpdateIndex({});

        // No map can find a page that was unlinked before any check saw it.
        const findable = new Set([...site.listedPaths, ...everIndexed]);
        const expected = [...site.pages].filter(([path]) => findable.has(path));
        const indexedPages = [...index].filter(([path]) => path !== '/' && path !== '/login');
        expect(new Map(indexedPages)).toEqual(
          new Map(expected.map(([path, { version }]) => [path, version])),
        );
        expect(await checkAndUpdateIndex({})).toEqual([]);
      },
    );
    await fc.assert(property, { seed: 28, numRuns });
  },
);
