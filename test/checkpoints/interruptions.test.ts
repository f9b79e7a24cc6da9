import { gzipSync } from 'node:zlib';
import { systemClock } from '@mapmill/concurrency';
import { expect, test } from 'vitest';
import { anchors, at, redirect, SITE, startWeb } from '../engine/web.ts';
import { buildHtmlPage, buildSitemapIndex, buildUrlset } from '../support/site.ts';
import { createCheckpoint, omitTimes } from './log.ts';

const OPTIONS = [
  { followLinks: 'always' },
  { followLinks: 'always', checkPages: true },
  { checkPages: true },
  { followLinks: 'always', checkPages: true, maxPages: 25 },
  { followLinks: 'always', respectRobotsTxt: false, limit: 30 },
];

/** Returns a generator of integers below its argument (Lehmer's algorithm). */
function createRandom(seed) {
  let state = seed * 7919 + 104_729;
  return (limit) => (state = (state * 48_271) % 2_147_483_647) % limit;
}

function generateSite(random) {
  const paths = Array.from({ length: 30 + random(30) }, (_, index) => `/s${index % 3}/p${index}`);
  const pickPaths = (count) => Array.from({ length: count }, () => paths[random(paths.length)]);
  const buildPage = (path) =>
    buildHtmlPage(`<h1>${path}</h1>${anchors(...pickPaths(1 + random(5)), '/private/a')}`);
  const buildRoutes = [
    () => ({ status: 404, body: 'Not found' }),
    () => redirect(pickPaths(1)[0]),
    (path) => ({ headers: { 'content-type': 'application/pdf' }, body: `%PDF ${path}` }),
    () => buildPage('duplicate'),
  ];
  const routes = Object.fromEntries(
    paths.map((path) => [path, (buildRoutes[random(14)] ?? buildPage)(path)]),
  );
  const sitemaps = {
    '/sitemap.xml': buildSitemapIndex(at('/a.xml', '/b.xml.gz', '/moved.xml', '/missing.xml')),
    '/a.xml': buildUrlset(at(...pickPaths(10))),
    '/b.xml.gz': gzipSync(buildUrlset(at(...pickPaths(10)))),
    '/moved.xml': redirect('/c.xml'),
    '/c.xml': buildUrlset(at(...pickPaths(10))),
  };
  return {
    ...routes,
    ...(random(4) > 0 && sitemaps),
    '/': buildHtmlPage(anchors(...pickPaths(8))),
    '/robots.txt': 'User-agent: *\nDisallow: /private/\n',
  };
}

/** Serves a generated site. `interruptAfter(count, callback)` withholds the response to a request. */
async function startGeneratedSite(random) {
  const routes = generateSite(random);
  let onRequest = () => true;
  const respond = (request, response) => {
    const route = routes[new URL(request.url).pathname] ?? { status: 404, body: 'Not found' };
    const { status = 200, headers, body = '' } = route.length ? { body: route } : route;
    if (onRequest()) response.writeHead(status, headers).end(body);
  };
  // The flush timer fires after a few pages, so that a kill leaves a part of the log.
  const setTimer = (delayMs, callback, options) =>
    systemClock.setTimer(delayMs === 2000 ? 5 : delayMs, callback, options);
  const web = await startWeb(new Proxy({}, { get: () => respond }), {
    clock: { ...systemClock, setTimer },
  });
  function interruptAfter(count, callback) {
    onRequest = () => count-- !== 0 || void callback();
  }
  return { ...web, interruptAfter };
}

test.each(Array.from({ length: 15 }, (_, seed) => seed))(
  'a crawl that is killed, aborted and stopped at random points has the uninterrupted result (seed %i)',
  async (seed) => {
    const random = createRandom(seed);
    const { client, server, interruptAfter } = await startGeneratedSite(random);
    const options = { browserMode: 'never', ...OPTIONS[seed % OPTIONS.length] };
    const expected = omitTimes(await client.map(SITE, options));
    const requestCount = server.requests.length;

    let chunks = [];
    for (let attempt = 0; attempt < 4; attempt++) {
      const { checkpoint, stored } = createCheckpoint(chunks);
      const controller = new AbortController();
      const stream = client.links(SITE, { ...options, checkpoint, signal: controller.signal });
      const mode = ['kill', 'abort', 'stop'][random(3)];
      chunks = stored;
      interruptAfter(random(Math.ceil(requestCount / 2)), () => {
        if (mode === 'stop') return stream.stop();
        // A kill loses what was not appended, and truncates the chunk that was being written.
        if (mode === 'kill' && stored.length > 0) {
          chunks = stored.with(-1, stored.at(-1).subarray(0, random(stored.at(-1).length)));
        } else if (mode === 'kill') chunks = [];
        controller.abort();
      });
      await Array.fromAsync(stream).catch((error) => expect(error.name).toBe('AbortError'));
    }

    interruptAfter(Infinity);
    const { checkpoint } = createCheckpoint(chunks);
    expect(omitTimes(await client.map(SITE, { ...options, checkpoint }))).toEqual(expected);
  },
);

test.each([0, 1, 2, 3, 4, 5])(
  'after an abort, only the request that was in flight is repeated (seed %i)',
  async (seed) => {
    const random = createRandom(seed);
    const routes = generateSite(random);
    const { client, server, requested } = await startWeb(routes);
    const options = { browserMode: 'never', ...OPTIONS[seed % 3] };
    const { links } = await client.map(SITE, options);
    const allUrls = requested();

    const stalledUrl = allUrls.filter((url) => /\/p\d+$/.test(url)).at(-1 - random(10));
    const controller = new AbortController();
    let idleTimer;
    // The abort follows 150 ms without a request, when `stalledUrl` is the only one in flight.
    server.routes = new Proxy(routes, {
      get(target, key) {
        idleTimer?.refresh();
        if (key !== stalledUrl) return target[key];
        return () => (idleTimer = setTimeout(() => controller.abort(), 150));
      },
    });
    server.requests.length = 0;
    const { checkpoint, stored } = createCheckpoint();
    const { signal } = controller;
    await expect(client.map(SITE, { ...options, checkpoint, signal })).rejects.toThrow('abort');

    server.routes = routes;
    const resumed = await client.map(SITE, {
      ...options,
      checkpoint: createCheckpoint(stored).checkpoint,
    });
    expect(resumed.links).toEqual(links);
    expect(requested().toSorted()).toEqual(allUrls.concat(stalledUrl).toSorted());
  },
);
