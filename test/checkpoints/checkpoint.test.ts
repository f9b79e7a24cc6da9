import { randomBytes } from 'node:crypto';
import { zstdDecompressSync } from 'node:zlib';
import { expect, test } from 'vitest';
import {
  anchors,
  at,
  respondInSequence,
  linked,
  SITE,
  stall,
  startWeb,
  withSitemap,
} from '../engine/web.ts';
import { buildHtmlPage, buildPageUrls, buildUrlset } from '../support/site.ts';
import { createCheckpoint, omitTimes } from './log.ts';

const PAGES = linked({ '/': ['/a'], '/a': ['/b'], '/b': ['/c'], '/c': [] });
const CRAWL = { followLinks: 'always', checkPages: true, browserMode: 'never' };

/** Each `run` maps `routes` with the log of the previous ones, and returns what it requested too. */
async function startAttempts(routes) {
  const { client, server, requested } = await startWeb(routes);
  const log = { chunks: [] };
  async function run(options = {}, seed = SITE) {
    server.requests.length = 0;
    const { checkpoint, stored } = createCheckpoint(log.chunks);
    log.chunks = stored;
    const result = await client.map(seed, { ...CRAWL, ...options, checkpoint });
    return { result: omitTimes(result), requested: requested() };
  }
  return { run, log, server, client };
}

test('a finished map is replayed without a request, and reports its Crawl-delay', async () => {
  const { run, log } = await startAttempts({
    ...PAGES,
    '/robots.txt': 'User-agent: *\nCrawl-delay: 0.01',
  });
  const { result } = await run();
  const chunkCount = log.chunks.length;
  expect(await run()).toEqual({ result, requested: [] });
  expect(log.chunks).toHaveLength(chunkCount);
});

test.each(['/', '/sitemap.xml'])(
  'replays a sitemap of many blocks, with the seed %s',
  async (path) => {
    const { run } = await startAttempts(withSitemap(buildUrlset(buildPageUrls(SITE, 10_000))));
    const options = { followLinks: 'never', checkPages: false };
    const { result } = await run(options, SITE + path);
    expect(await run(options, SITE + path)).toEqual({ result, requested: [] });
  },
);

test('a higher limit requests the sitemap that the first attempt read in part', async () => {
  const { run } = await startAttempts(withSitemap(buildUrlset(buildPageUrls(SITE, 30_000))));
  const options = { followLinks: 'never', checkPages: false };
  await run({ ...options, limit: 10 });
  expect((await run(options)).result).toMatchObject({ total: 30_000, complete: true });
});

test('a higher maxPages requests only the remaining pages', async () => {
  const { run } = await startAttempts(PAGES);
  expect((await run({ maxPages: 2 })).result.truncated_by).toBe('pages');
  expect(await run()).toMatchObject({
    result: { total: 4, complete: true },
    requested: at('/b', '/c'),
  });
});

test('a page that failed is requested again, in up to three attempts', async () => {
  const failure = { status: 501, body: 'Error' };
  const { run } = await startAttempts({
    ...linked({ '/': ['/a', '/b'] }),
    '/a': respondInSequence(failure, { ...buildHtmlPage(), status: 200 }),
    '/b': failure,
  });
  await run();
  expect((await run()).requested.toSorted()).toEqual(at('/a', '/b'));
  expect((await run()).requested).toEqual(at('/b'));
  expect((await run()).requested).toEqual([]);
});

test("restores the seed's session cookie, and logs no cookie or header value", async () => {
  const { body, headers } = buildHtmlPage(anchors('/a', '/b'));
  const requireCookie = (request, response) =>
    request.headers.cookie === 'session=SECRET-1'
      ? response.writeHead(200, headers).end(buildHtmlPage(request.url).body)
      : response.writeHead(302, { location: '/login' }).end();
  const { run, log } = await startAttempts({
    '/': { body, headers: { ...headers, 'set-cookie': 'session=SECRET-1' } },
    '/a': requireCookie,
    '/b': requireCookie,
  });
  const options = { headers: { authorization: 'SECRET-2' } };
  await run({ ...options, maxPages: 2 });
  const { result, requested } = await run(options);
  expect(requested).toEqual(at('/', '/b'));
  expect(result.links.map((link) => link.status_code)).toEqual([200, 200, 200]);

  const bytes = Buffer.concat(log.chunks);
  const frames = bytes.toString('latin1').matchAll(/\x28\xb5\x2f\xfd/g);
  const text = [...frames].map(({ index }) => zstdDecompressSync(bytes.subarray(index))).join('');
  expect(text).toContain(`${SITE}/b`);
  expect(text).not.toContain('SECRET');
});

test.each([
  ['an unknown version', (chunk) => Buffer.from(chunk).fill(99, 7, 8)],
  [
    'a corrupt byte',
    (chunk) => Buffer.from(chunk).fill(chunk.at(-9) ^ 1, chunk.length - 9, chunk.length - 8),
  ],
  ['a missing end', (chunk) => chunk.subarray(0, -1)],
])('ignores a chunk with %s', async (_name, damage) => {
  const { run, log } = await startAttempts(PAGES);
  const first = await run();
  log.chunks = log.chunks.map(damage);
  const second = await run();
  expect(second.result).toEqual(first.result);
  expect(second.requested).toHaveLength(first.requested.length);
});

test.each([{ checkPages: false }, { followLinks: 'never' }, { userAgent: 'other' }])(
  'does not reuse the records of a map with %j',
  async (options) => {
    const { run } = await startAttempts(PAGES);
    await run(options);
    expect((await run()).requested).toEqual(expect.arrayContaining(at('/', '/a')));
  },
);

test('fails with the error of append', async () => {
  const { client } = await startWeb(PAGES);
  const checkpoint = { chunks: [], append: () => Promise.reject(new Error('The disk is full.')) };
  await expect(client.map(SITE, { ...CRAWL, checkpoint })).rejects.toThrow('The disk is full.');
});

test('appends while a request is stalled', async () => {
  const { client } = await startWeb({ ...PAGES, '/b': stall });
  const checkpoint = { chunks: [], append: async () => stream.stop() };
  const stream = client.links(SITE, { ...CRAWL, checkpoint });
  await Array.fromAsync(stream);
  expect(stream.summary.truncated_by).toBe('timeout');
});

test('appends large entries early, one chunk at a time', async () => {
  const paths = Array.from({ length: 12 }, (_, index) => `/${index}.xml`);
  const buildSitemap = (path) =>
    `${buildUrlset(at(`${path}-page`))}<!-- ${randomBytes(400_000).toString('base64')} -->`;
  const { client } = await startWeb({
    ...PAGES,
    ...Object.fromEntries(paths.map((path) => [path, buildSitemap(path)])),
    '/robots.txt': paths.map((path) => `Sitemap: ${SITE}${path}\n`).join(''),
  });
  const calls = [];
  async function append() {
    calls.push('start');
    await new Promise((resolve) => setTimeout(resolve, 20));
    calls.push('end');
  }
  await client.map(SITE, { checkpoint: { chunks: [], append } });
  expect(calls.join(' ')).toMatch(/^start end(?: start end)+$/);
});

test('a seed page that responded with HTTP 403 is requested again', async () => {
  const { run, server } = await startAttempts({ '/': { status: 403, body: 'Forbidden' } });
  await run();
  server.routes = PAGES;
  expect((await run()).result).toMatchObject({ total: 4, complete: true });
});
