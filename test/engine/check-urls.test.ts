import { CrawlerClient } from '@mapmill/crawler';
import { expect, onTestFinished, test } from 'vitest';
import { FakeClock } from '../support/fake-clock.ts';
import { buildHtmlPage, buildPageUrls, createGate, startSite } from '../support/site.ts';
import { SITE, at, redirect, stall, startWeb } from './web.ts';

const OTHER = 'http://other.test';
const isProbe = (url) => url.includes('mapmill-nonexistent');
const getOutcomes = (rows) => rows.map(({ outcome }) => outcome);

test('returns one row for each input row, in order, and requests each URL once', async () => {
  const { client, requested } = await startWeb({
    '/a?utm_source=x': buildHtmlPage(),
    '/old': redirect(`${OTHER}/new`),
    [`${OTHER}/new`]: buildHtmlPage(),
    '/to-gone': redirect('/gone', 302),
    '/logo.png': { headers: { 'content-type': 'image/png' }, body: 'PNG' },
    '/loop': redirect('/loop2'),
    '/loop2': redirect('/loop'),
    '/private': { status: 403 },
  });
  const urls = [
    ...at('/a?utm_source=x', '/old', '/to-gone', '/a?utm_source=x#top', '/logo.png', '/loop'),
    `${SITE}/private`,
    `${OTHER}/new`,
    'n/a',
    '',
    'TODO',
    'mailto:a@site.test',
  ];
  const progress = [];
  const rows = await client.check(urls, { onProgress: (counts) => progress.push(counts) });

  expect(rows.map(({ url }) => url)).toEqual(urls);
  expect(rows.map((row) => [row.outcome, row.status_code, row.final_status_code])).toEqual([
    ['ok', 200, 200],
    ['redirect', 301, 200],
    ['dead', 302, 404],
    ['ok', 200, 200],
    ['ok', 200, 200],
    ['dead', 301, 301],
    ['blocked', 403, 403],
    ['ok', 200, 200],
    ...Array.from({ length: 4 }, () => ['invalid', undefined, undefined]),
  ]);
  expect(rows[0]).toMatchObject({ title: 'Welcome', fingerprint: expect.any(String) });
  expect(rows[1]).toMatchObject({
    redirects_to: `${OTHER}/new`,
    redirect_chain: [{ url: `${SITE}/old`, status_code: 301 }],
  });
  expect(requested().filter((url) => url.endsWith('/new'))).toHaveLength(1);
  expect(requested().filter((url) => url.includes('utm_source'))).toHaveLength(1);
  expect(progress.at(-1)).toEqual({ total: 12, checked: 12 });
});

test('recognises soft 404s on each host', async () => {
  const probePath = '/mapmill-nonexistent-page-7c1e5b';
  const { client, requested } = await startWeb({
    '/': buildHtmlPage('Home'),
    '/a': buildHtmlPage('Article'),
    [SITE + probePath]: redirect('/'),
    [`${SITE}/gone`]: redirect('/'),
    [OTHER + probePath]: buildHtmlPage('Nothing here'),
    [`${OTHER}/gone`]: buildHtmlPage('Nothing here'),
  });
  const rows = await client.check([...at('/', '/a', '/gone'), `${OTHER}/a`, `${OTHER}/gone`]);
  expect(getOutcomes(rows)).toEqual(['ok', 'ok', 'dead', 'ok', 'dead']);
  expect(rows[4]).toMatchObject({ soft_404: true, final_status_code: 200 });
  expect(requested().filter(isProbe)).toHaveLength(2);
});

test('respectRobotsTxt distinguishes a disallowed URL from an unreadable robots.txt', async () => {
  const { client, requested } = await startWeb({
    [`${SITE}/robots.txt`]: 'User-agent: *\nDisallow: /secret',
    [`${OTHER}/robots.txt`]: { status: 501 },
    '/a': buildHtmlPage(),
    '/secret': buildHtmlPage(),
    '/old': redirect('/secret'),
  });
  const urls = [...at('/a', '/secret', '/old'), `${OTHER}/a`];
  const rows = await client.check(urls, { respectRobotsTxt: true });
  expect(getOutcomes(rows)).toEqual(['ok', 'disallowed', 'disallowed', 'failed']);
  expect(rows[2]).not.toHaveProperty('final_status_code');
  expect(requested()).not.toContain(`${SITE}/secret`);
  expect(getOutcomes(await client.check(urls))).toEqual(['ok', 'ok', 'redirect', 'ok']);
});

test('sends headers only to headerOrigins, which a list with several sites must name', async () => {
  const { client, server } = await startWeb({ '/old': redirect(`${OTHER}/a`), '/a': 'Text' });
  const headers = { 'X-Token': 'secret' };
  const takeRecipients = () => {
    const requests = server.requests.splice(0).filter((request) => request.headers['x-token']);
    return [...new Set(requests.map(({ url }) => new URL(url).origin))];
  };
  await client.check(at('/old'), { headers });
  expect(takeRecipients()).toEqual([SITE]);

  const urls = [`${SITE}/a`, `${OTHER}/a`];
  await expect(client.check(urls, { headers })).rejects.toMatchObject({
    details: [{ field: 'headerOrigins' }],
  });
  await client.check(urls, { headers, headerOrigins: [OTHER] });
  expect(takeRecipients()).toEqual([OTHER]);
  await client.check(urls, { headers, headerOrigins: ['https://other.test'] });
  expect(takeRecipients()).toEqual([]);
});

test('a stalled host does not delay other hosts, and stop() leaves its rows unchecked', async () => {
  const stalledUrls = buildPageUrls(SITE, 2000);
  const { client, server } = await startWeb({ [`${OTHER}/a`]: { status: 404 } });
  for (const url of stalledUrls) server.routes[url] = stall;
  const stream = client.checkStream([...stalledUrls, `${OTHER}/a`], {
    onProgress: ({ checked }) => checked === 1 && stream.stop(),
  });
  const rows = await Array.fromAsync(stream);
  expect(rows.at(-1)).toMatchObject({ outcome: 'dead', status_code: 404 });
  expect(stream.summary).toMatchObject({ total: 2001, counts: { unchecked: 2000, dead: 1 } });
});

test('timeout returns every row, and signal rejects', async () => {
  const gate = createGate('Text');
  const { client } = await startWeb({ '/a': stall, '/b': gate.route });
  expect(await client.check(at('/a'), { timeout: 20 })).toEqual([
    { url: `${SITE}/a`, outcome: 'unchecked' },
  ]);
  const controller = new AbortController();
  const rows = client.check(at('/b'), { signal: controller.signal });
  await gate.reached;
  controller.abort(new Error('Cancelled'));
  await expect(rows).rejects.toThrow('Cancelled');
});

test('the address guard applies to each row and redirect', async () => {
  const target = await startSite({ '/a': 'Text' }, { host: '127.0.0.2' });
  const site = await startSite({ '/old': redirect(`${target.origin}/a`) });
  onTestFinished(() => Promise.all([site.close(), target.close()]));
  const urls = [`${site.origin}/old`];
  const blocked = { outcome: 'failed', error: expect.stringContaining('not a public address') };
  expect(await new CrawlerClient().check(urls)).toMatchObject([blocked]);
  expect(site.requests).toEqual([]);
  expect(await new CrawlerClient({ allowSeedHost: true }).check(urls)).toMatchObject([
    { ...blocked, status_code: 301 },
  ]);
  expect(target.requests).toEqual([]);
});

test('a redirect through another host that sets a cookie is not a loop', async () => {
  const { client } = await startWeb({
    '/a': (request, response) =>
      request.headers.cookie
        ? response.end('Text')
        : response.writeHead(302, { location: 'http://id.site.test/login' }).end(),
    '/login': {
      status: 302,
      headers: { location: `${SITE}/a`, 'set-cookie': 'id=1; Domain=site.test' },
    },
  });
  expect(await client.check(at('/a'))).toMatchObject([{ outcome: 'ok', final_status_code: 200 }]);
});

test('maxRequestsPerSecond spaces the requests to each host, for a check and a map', async () => {
  const clock = new FakeClock();
  const { client, requested } = await startWeb({}, { clock });
  const countRequests = (origin) => requested().filter((url) => url.startsWith(origin)).length;
  const controller = new AbortController();
  const options = { maxRequestsPerSecond: 0.5, signal: controller.signal };
  const runs = Promise.allSettled([
    client.check([...buildPageUrls(SITE, 5), ...buildPageUrls(OTHER, 5)], options),
    client.map('http://map.test', options),
  ]);
  const getCounts = () => [SITE, OTHER, 'http://map.test'].map(countRequests);
  await expect.poll(getCounts).toEqual([1, 1, 1]);
  await clock.advance(1999);
  expect(getCounts()).toEqual([1, 1, 1]);
  await clock.advance(1);
  await expect.poll(getCounts).toEqual([2, 2, 2]);
  controller.abort();
  await runs;
});
