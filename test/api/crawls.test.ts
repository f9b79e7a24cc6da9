import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { waitUntil, startServer } from '../support/server.ts';
import { buildHtmlPage, buildSiteWithSitemap, startSite, buildUrlset } from '../support/site.ts';
import { createTenant, startListedSite, getUrls } from './support.ts';

let server, api;

beforeAll(async () => {
  server = await startServer({ MAPMILL_WORKER_SOCKETS: '4' });
  api = server.api;
});

afterAll(() => server.stop());

const buildPageWithLinks = (...paths) =>
  buildHtmlPage(paths.map((path) => `<a href="${path}">Page</a>`).join(''));

async function startTestSite(routes, options) {
  const site = await startSite(routes, options);
  onTestFinished(site.close);
  return site;
}

test('GET /runs/{id}/audit uses stored evidence, which listings omit', async () => {
  const { origin } = await startTestSite((base) => ({
    ...buildSiteWithSitemap(base, buildUrlset(['/', '/dead', '/orphan', '/listed'])),
    '/': buildPageWithLinks('/listed', '/unlisted'),
    '/listed': buildPageWithLinks('/broken'),
    '/unlisted': buildHtmlPage(),
    '/orphan': buildHtmlPage(),
  }));
  const run = await api.map(origin, { followLinks: 'always', checkPages: true });
  expect(run.progress.pages_read).toBeGreaterThanOrEqual(5);
  expect(run.result_data.evidence.unlinked).toContain(`${origin}/orphan`);
  expect((await api.get('/runs')).body.runs[0].result_data).not.toHaveProperty('evidence');

  const { findings } = (await api.get(`/runs/${run.id}/audit`)).body;
  const reportedUrls = new Set(findings.flatMap((finding) => getUrls(finding.urls)));
  for (const path of ['/dead', '/orphan', '/unlisted', '/broken'])
    expect(reportedUrls).toContain(origin + path);
  expect(reportedUrls).not.toContain(`${origin}/listed`);
});

test('a retry that sets followLinks applies the respectRobotsTxt default', async () => {
  const site = await startTestSite({
    '/robots.txt': 'User-agent: *\nDisallow: /private',
    '/': buildPageWithLinks('/a', '/private'),
    '/a': buildPageWithLinks('/b'),
    '/b': buildHtmlPage(),
  });
  const first = await api.map(site.origin);
  const { id } = (await api.post(`/runs/${first.id}/retry`, { config: { followLinks: 'auto' } }))
    .body;
  const retried = await api.waitForRun(id);
  expect([first.outcome, retried.outcome]).toEqual(['partial', 'ok']);
  expect(getUrls(retried.result_data.links)).toContain(`${site.origin}/b`);
  expect(getUrls(site.requests)).not.toContain(`${site.origin}/private`);
});

test("Firecrawl's map follows links where there is no sitemap, for at most 500 pages", async () => {
  const { origin } = await startTestSite({
    '/robots.txt': 'User-agent: *\nDisallow: /private',
    '/': buildPageWithLinks('/a', '/private'),
    '/a': buildPageWithLinks('/b'),
    '/b': buildHtmlPage(),
    '/private': buildHtmlPage(),
  });
  const map = async (fields) =>
    (await api.post(`${server.origin}/v2/map`, { url: origin, ...fields })).body;
  const { id, links } = await map();
  expect(getUrls(links)).toEqual(['/', '/a', '/b'].map((path) => origin + path));
  expect((await api.waitForRun(id)).config).toMatchObject({ followLinks: 'auto', maxPages: 500 });
  expect(getUrls((await map({ ignoreRobotsTxt: true })).links)).toContain(`${origin}/private`);
});

test('crawls that occupy every socket do not block another workspace, and are refunded on cancel', async () => {
  const paths = Array.from({ length: 50 }, (_, index) => `/slow/${index}`);
  const routes = {
    '/': buildPageWithLinks(...paths),
    ...Object.fromEntries(paths.map((path) => [path, () => {}])),
  };
  const slow = await Promise.all(
    [2, 3, 4].map((host) => startTestSite(routes, { host: `127.0.0.${host}` })),
  );
  const crawler = await createTenant(server, { credits: 3 });
  const config = { followLinks: 'always', requestTimeout: 100_000, timeout: 100_000 };
  const { id } = (
    await crawler.api.post('/batches', { urls: slow.map(({ origin }) => origin), config })
  ).body;
  await waitUntil(() =>
    slow.every(({ requests }) => requests.some(({ url }) => url.includes('/slow/'))),
  );

  const small = await startListedSite(3);
  onTestFinished(small.close);
  expect((await api.map(small.origin)).outcome).toBe('ok');

  expect((await crawler.api.post(`/batches/${id}/cancel`)).body.outcomes.cancelled).toBe(3);
  const { balance, entries } = (await crawler.api.get('/credits')).body;
  expect(balance).toBe(3);
  expect(entries[0]).toMatchObject({
    kind: 'refund',
    note: 'The map was cancelled.',
    url: expect.stringMatching(/^http:/),
  });
  await waitUntil(() => slow.every((site) => site.openConnections() <= 2));
});
