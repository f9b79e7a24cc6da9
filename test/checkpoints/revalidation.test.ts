import { expect, test } from 'vitest';
import { anchors, at, redirect, SITE, startWeb } from '../engine/web.ts';
import { buildHtmlPage, buildRobotsTxt, buildUrlset } from '../support/site.ts';
import { createCheckpoint, omitTimes, withEtag } from './log.ts';

const AUDIT = { followLinks: 'always', checkPages: true, browserMode: 'never' };
const LAST_MODIFIED = 'Tue, 01 Sep 2026 10:00:00 GMT';

/** A site with ETags. `check` revalidates the previous check, and `mapAfresh` does not. */
async function startChecks(extraRoutes = {}) {
  const content = {
    '/': buildHtmlPage(anchors('/a')),
    '/robots.txt': buildRobotsTxt(`${SITE}/sitemap.xml`),
    '/sitemap.xml': buildUrlset(at('/', '/a')),
    '/a': buildHtmlPage(anchors('/b')),
    '/b': buildHtmlPage('First'),
    '/c': buildHtmlPage('New'),
  };
  const routes = Object.keys(content).map((path) => [path, withEtag(() => content[path])]);
  const { client, server } = await startWeb({ ...Object.fromEntries(routes), ...extraRoutes });
  let previous = [];
  async function check(options = {}) {
    server.requests.length = 0;
    const { checkpoint, stored } = createCheckpoint();
    const revalidate = { chunks: previous };
    previous = stored;
    return omitTimes(await client.map(SITE, { ...AUDIT, ...options, checkpoint, revalidate }));
  }
  const mapAfresh = async () => omitTimes(await client.map(SITE, AUDIT));
  const getUrlsWithHeader = (name) =>
    server.requests
      .filter(({ headers }) => headers[name])
      .map(({ url }) => String(url))
      .toSorted();
  return { content, server, check, mapAfresh, getUrlsWithHeader };
}

test('sends If-None-Match in each later check, and applies the stored data after HTTP 304', async () => {
  const { check, getUrlsWithHeader } = await startChecks();
  const first = await check();
  for (let count = 0; count < 2; count++) {
    expect(await check()).toEqual(first);
    expect(getUrlsWithHeader('if-none-match')).toEqual(
      at('/', '/a', '/b', '/robots.txt', '/sitemap.xml'),
    );
  }
});

test('finds an edited page behind unchanged ones, and an edited sitemap', async () => {
  const { check, content, mapAfresh } = await startChecks();
  await check();
  content['/b'] = buildHtmlPage(anchors('/c'));
  content['/sitemap.xml'] = buildUrlset(at('/', '/a', '/gone'));
  const result = await check();
  expect(result.links.map(({ url }) => url)).toEqual(at('/', '/a', '/gone', '/b', '/c'));
  expect(result).toEqual(await mapAfresh());
});

test.each([
  [LAST_MODIFIED, 'Wed, 02 Sep 2026 10:00:00 GMT', at('/b')],
  [LAST_MODIFIED, LAST_MODIFIED, []],
])(
  'sends If-Modified-Since: %s only if Date (%s) was later',
  async (lastModified, date, expected) => {
    const { body, headers } = buildHtmlPage();
    const { check, getUrlsWithHeader } = await startChecks({
      '/b': { body, headers: { ...headers, date, 'last-modified': lastModified } },
    });
    await check();
    await check();
    expect(getUrlsWithHeader('if-modified-since')).toEqual(expected);
  },
);

test('follows the content of a page whose ETag changes on every request', async () => {
  let count = 0;
  let text = 'First';
  const { check, mapAfresh } = await startChecks({
    '/b': (_request, response) =>
      response.writeHead(200, { etag: `"${count++}"` }).end(buildHtmlPage(text).body),
  });
  const first = await check();
  expect(await check()).toEqual(first);
  text = anchors('/c');
  expect(await check()).toEqual(await mapAfresh());
});

test('takes HTTP 304 to an unconditional request as a failure, not as a dead page', async () => {
  const { check, server, getUrlsWithHeader } = await startChecks({ '/b': buildHtmlPage('First') });
  await check();
  server.routes['/b'] = { status: 304 };
  const result = await check();
  expect(getUrlsWithHeader('if-none-match')).not.toContain(`${SITE}/b`);
  expect(result.links.at(-1)).toMatchObject({ url: `${SITE}/b`, status_code: 304 });
  expect(result.complete).toBe(false);
});

test('downloads a page again if HTTP 304 has a new X-Robots-Tag', async () => {
  const { check, content } = await startChecks();
  await check();
  content['/b'].headers['x-robots-tag'] = 'noindex';
  expect((await check()).links.at(-1)).toMatchObject({ url: `${SITE}/b`, noindex: true });
});

test('ignores HTTP 304 from a new redirect target of a sitemap', async () => {
  const { check, server } = await startChecks({
    '/new.xml': (request, response) =>
      request.headers['if-none-match']
        ? response.writeHead(304).end()
        : response.end(buildUrlset(at('/', '/a', '/c'))),
  });
  await check();
  server.routes['/sitemap.xml'] = redirect('/new.xml');
  expect((await check()).links.map(({ url }) => url)).toContain(`${SITE}/c`);
});

test('does not revalidate the records of a check without checkPages', async () => {
  const { check, mapAfresh } = await startChecks();
  await check({ checkPages: false });
  expect(await check()).toEqual(await mapAfresh());
});

test('does not revalidate a page that needs a browser', async () => {
  const shell = '<!doctype html><div id="root"></div><script src="/app.js"></script>';
  const { check, getUrlsWithHeader } = await startChecks({ '/b': withEtag(() => shell) });
  await check();
  await check();
  expect(getUrlsWithHeader('if-none-match')).not.toContain(`${SITE}/b`);
});

test.each(['/b', '/sitemap.xml'])('requests %s unconditionally after HTTP 412', async (path) => {
  const { check, server } = await startChecks();
  const first = await check();
  const respond = server.routes[path];
  server.routes[path] = (request, response) =>
    request.headers['if-none-match'] ? response.writeHead(412).end() : respond(request, response);
  expect(await check()).toEqual(first);
});
