import { expect, test } from 'vitest';
import { buildHtmlPage, buildPageUrls, buildUrlset } from '../support/site.ts';
import {
  AB,
  SITE,
  respondInSequence,
  mapWeb,
  redirect,
  reset,
  startWeb,
  withChildren,
  withSitemap,
} from './web.ts';

/** Sitemaps that take 25 ms, on a host that rejects more than `capacity` concurrent requests. */
function buildLimitedHost(
  count,
  { capacity = Infinity, reject = (_request, response) => response.writeHead(503).end() } = {},
) {
  const load = { active: 0, peak: 0, responseCount: 0, beforeFirstResponse: 0 };
  const children = buildPageUrls(SITE, count).map((url) => (request, response) => {
    if (load.active >= capacity) return reject(request, response);
    load.peak = Math.max(load.peak, ++load.active);
    if (load.responseCount === 0) load.beforeFirstResponse += 1;
    setTimeout(() => {
      load.active -= 1;
      load.responseCount += 1;
      response.end(buildUrlset([url]));
    }, 25);
  });
  return { load, routes: withChildren(children) };
}

test.each([reset, { status: 500 }, { status: 502 }, { status: 429 }])(
  'retries after %o',
  async (failure) => {
    const routes = withSitemap(respondInSequence(failure, buildUrlset(AB)));
    routes['/robots.txt'] = respondInSequence(failure, routes['/robots.txt']);
    routes['/'] = respondInSequence(failure, '<html><a href="/c">C</a>');
    expect(await mapWeb(routes)).toMatchObject({ urls: [...AB, `${SITE}/c`], warnings: [] });
  },
);

test('reports sitemap_failed when the retries are exhausted', async () => {
  const result = await mapWeb(withChildren([{ status: 503 }, buildUrlset(AB)]));
  expect(result).toMatchObject({ urls: AB, truncated_by: 'error', codes: ['sitemap_failed'] });
  expect(result.requested.filter((url) => url.endsWith('/0.xml')).length).toBeLessThanOrEqual(7);
});

test('delays the retry by Retry-After', async () => {
  const times = [];
  const respond = respondInSequence(
    { status: 503, headers: { 'retry-after': '1' } },
    buildUrlset(AB),
  );
  const { urls } = await mapWeb(
    withSitemap((request, response) => {
      times.push(performance.now());
      respond(request, response);
    }),
  );
  expect(urls).toEqual(AB);
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(990);
});

test('does not retry when Retry-After exceeds a minute', async () => {
  const result = await mapWeb(withChildren([{ status: 429, headers: { 'retry-after': '3600' } }]));
  expect(result.truncated_by).toBe('error');
  expect(result.requested.filter((url) => url.endsWith('/0.xml'))).toHaveLength(1);
});

test('starts with at most 8 connections to a host, and limits concurrent maps to 32', async () => {
  const { load, routes } = buildLimitedHost(150);
  const { client } = await startWeb(routes);
  const results = await Promise.all([client.map(SITE), client.map(SITE), client.map(SITE)]);
  expect(results.map((result) => result.total)).toEqual([150, 150, 150]);
  expect(load.peak).toBeLessThanOrEqual(32);

  const alone = buildLimitedHost(40);
  await mapWeb(alone.routes);
  expect(alone.load.beforeFirstResponse).toBeLessThanOrEqual(8);
});

test.each([
  ['503', 1, undefined],
  ['429', 2, (_request, response) => response.writeHead(429).end()],
  ['500', 2, (_request, response) => response.writeHead(500).end()],
  ['a reset', 3, reset],
])(
  'backs off until a host that rejects with %s above %i connections serves everything',
  async (_name, capacity, reject) => {
    const result = await mapWeb(buildLimitedHost(30, { capacity, reject }).routes);
    expect(result).toMatchObject({ urls: buildPageUrls(SITE, 30), warnings: [] });
  },
);

test('keeps cookies for one map, and sends them only to their host', async () => {
  const requireCookie = (request, response) =>
    request.headers.cookie === 'pass=1'
      ? response.writeHead(302, { location: 'http://cdn.test/m.xml' }).end()
      : response.writeHead(302, { location: '/sitemap.xml', 'set-cookie': 'pass=1' }).end();
  const { client, server } = await startWeb(
    withSitemap(requireCookie, { '/m.xml': buildUrlset(AB) }),
  );
  expect((await client.map(SITE)).total).toBe(2);
  await client.map(SITE);
  const withCookie = server.requests.filter(
    (request) => request.headers.cookie && request.url !== `${SITE}/`,
  );
  expect(withCookie.map((request) => request.url)).toEqual([
    `${SITE}/sitemap.xml`,
    `${SITE}/sitemap.xml`,
  ]);
});

test('ignores a cookie that is not a valid header value', async () => {
  const sendRobotsTxt = (request) =>
    request.socket.end(
      `HTTP/1.1 200 OK\r\nSet-Cookie: a=b\x7Fc\r\n\r\nSitemap: ${SITE}/sitemap.xml`,
    );
  const result = await mapWeb(withSitemap(buildUrlset(AB), { '/robots.txt': sendRobotsTxt }));
  expect(result).toMatchObject({ urls: AB, warnings: [] });
});

test('sends headers only to the seed host and its www variant, and userAgent to all hosts', async () => {
  const routes = withSitemap(redirect('http://www.site.test/1'), {
    '/1': redirect('http://blog.site.test/2'),
    '/2': redirect('http://site.test:81/3'),
    '/3': redirect('http://cdn.test/4'),
    '/4': buildHtmlPage(),
  });
  const { requests, ...result } = await mapWeb(routes, {
    headers: { 'X-Token': 'secret' },
    userAgent: 'Tester/1',
  });
  const hosts = requests
    .filter((request) => request.headers['x-token'])
    .map((request) => new URL(request.url).host);
  expect(new Set(hosts)).toEqual(new Set(['site.test', 'www.site.test']));
  expect(new Set(requests.map((request) => request.headers['user-agent']))).toEqual(
    new Set(['Tester/1']),
  );
  expect(JSON.stringify(result)).not.toContain('secret');
});

test('repeats a rejected sitemap request with the cookie that the home page sets later', async () => {
  const home = Promise.withResolvers();
  const requireCookie = (request, response) => {
    if (request.headers.cookie) return response.end(buildUrlset(AB));
    response.writeHead(403).end(() => home.resolve());
  };
  const sendPage = (_request, response) =>
    home.promise.then(() => response.writeHead(200, { 'set-cookie': 'pass=1' }).end());
  expect(await mapWeb(withSitemap(requireCookie, { '/': sendPage }))).toMatchObject({
    urls: AB,
    warnings: [],
  });
});
