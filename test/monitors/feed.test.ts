import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { expectError } from '../api/support.ts';
import { startEmbedded } from '../fleet/embedded.ts';
import { waitUntil, startProcess } from '../support/server.ts';
import {
  buildHtmlPage,
  buildPageUrls,
  buildRobotsTxt,
  buildSitemapIndex,
  startSite,
  buildUrlset,
  createGate,
} from '../support/site.ts';
import { createMonitor, FORBIDDEN, startChangingSite } from './support.ts';

let embedded, api;

beforeAll(async () => {
  embedded = await startEmbedded();
  api = embedded.api;
});
afterAll(() => embedded.stop());

describe('the feed', () => {
  test('the first map is the baseline, and each later change is reported once', async () => {
    const site = await startChangingSite({ a: [['/1', '2026-01-01'], '/2'], b: ['/3'] });
    const monitor = await createMonitor(api, [site.origin]);
    expect(monitor.created).toMatchObject({ last_check: null, sites: [{ status: 'new' }] });

    expect(await monitor.check()).toMatchObject({ status: 'completed', baselined: 3, total: 3 });
    expect(await monitor.readNewChanges()).toEqual([]);

    site.publish({ a: [['/1', '2026-02-02']], b: ['/3/', '/4'] });
    expect(await monitor.check()).toMatchObject({ added: 1, changed: 1, removed: 1, total: 3 });
    expect(await monitor.readNewChanges()).toEqual(['added /4', 'changed /1', 'removed /2']);
    expect(await monitor.checkAndReadChanges()).toEqual([]);

    // A removal uses the URL variant that was first reported.
    site.publish({ b: ['/4'] });
    expect(await monitor.checkAndReadChanges()).toEqual(['removed /3']);
  });

  test('failed maps between checks cause no missing or false change', async () => {
    const site = await startChangingSite({ a: ['/1', '/2'], b: [['/3', '2026-01-01'], '/4'] });
    const monitor = await createMonitor(api, [site.origin]);
    await monitor.check();

    site.publish({ a: ['/1', '/2', '/5'], b: FORBIDDEN });
    expect(await monitor.check()).toMatchObject({ unconfirmed: 2, incomplete_sites: 1, total: 5 });
    expect(await monitor.readNewChanges()).toEqual(['added /5']);
    site.publish({ a: FORBIDDEN });
    expect(await monitor.check()).toMatchObject({ status: 'failed', failed_sites: 1, total: 5 });

    site.publish({ a: ['/1', '/2', '/5'], b: [['/3', '2026-03-03']] });
    expect(await monitor.checkAndReadChanges()).toEqual(['changed /3', 'removed /4']);
  });

  test('pages that an incomplete first map could not see are not reported as added', async () => {
    const site = await startChangingSite({ a: ['/1'], b: FORBIDDEN });
    const monitor = await createMonitor(api, [site.origin]);
    await monitor.check();

    site.publish({ a: ['/1', '/new'] });
    expect(await monitor.checkAndReadChanges()).toEqual(['added /new']);
    site.publish({ b: ['/old-1', '/old-2'] });
    expect(await monitor.check()).toMatchObject({ added: 0, baselined: 2, total: 4 });
  });

  test('requests the pages of a retired sitemap with the headers, and lists those that it cannot confirm', async () => {
    const site = await startChangingSite({ a: ['/1'], b: ['/gone', '/moved', '/live', '/denied'] });
    const monitor = await createMonitor(api, [site.origin], {
      config: { headers: { 'x-token': 's3cret' } },
    });
    await monitor.check();

    Object.assign(site.routes, {
      '/sitemap.xml': buildSitemapIndex([`${site.origin}/a.xml`]),
      '/gone': { status: 410 },
      '/moved': { status: 301, headers: { location: '/1' } },
      '/denied': FORBIDDEN,
    });
    expect(await monitor.check()).toMatchObject({
      removed: 2,
      unlisted: 1,
      unconfirmed: 1,
      total: 3,
    });
    expect((await api.get(`${monitor.path}/changes`)).body.changes).toMatchObject([
      { kind: 'unlisted', url: `${site.origin}/live` },
      { kind: 'removed', url: `${site.origin}/gone` },
      { kind: 'removed', url: `${site.origin}/moved`, moved_to: `${site.origin}/1` },
    ]);
    expect((await api.get(`${monitor.path}/unconfirmed`)).body.pages).toEqual([
      {
        site: `${site.origin}/`,
        url: `${site.origin}/denied`,
        reason: 'blocked',
        status_code: 403,
        since: expect.any(String),
      },
    ]);
    expect(site.requests.filter(({ headers }) => headers['x-token'] !== 's3cret')).toEqual([]);
  });

  test("a site that is slow to verify does not delay another monitor's check", async () => {
    const [slow, other] = await Promise.all(
      [1, 2].map(() => startChangingSite({ a: ['/1', '/2'], b: ['/3'] })),
    );
    const monitors = await Promise.all(
      [slow, other].map(({ origin }) => createMonitor(api, [origin])),
    );
    await Promise.all(monitors.map((monitor) => monitor.check()));
    for (const site of [slow, other]) site.publish({ a: ['/1'] });
    const gate = createGate('The page exists.');
    slow.routes['/2'] = gate.route;

    const slowChanges = monitors[0].checkAndReadChanges();
    await gate.reached;
    expect(await monitors[1].checkAndReadChanges()).toEqual(['removed /2']);
    gate.open();
    expect(await slowChanges).toEqual(['unlisted /2']);
  });

  test('sends If-None-Match, applies the stored entries after a 304, and keeps one log for each site', async () => {
    const statuses = [];
    const site = await startChangingSite({ a: ['/1'] });
    site.routes['/b.xml'] = ({ headers }, response) => {
      statuses.push(headers['if-none-match'] === '"1"' ? 304 : 200);
      response.writeHead(statuses.at(-1), { etag: '"1"' }).end(buildUrlset([`${site.origin}/2`]));
    };
    const monitor = await createMonitor(api, [site.origin]);
    for (let count = 0; count < 3; count++) {
      expect(await monitor.check()).toMatchObject({ total: 2, unconfirmed: 0 });
    }
    expect([statuses, await monitor.readNewChanges()]).toEqual([[200, 304, 304], []]);
    const logs = await embedded.query(
      `SELECT DISTINCT run_id FROM checkpoint_chunks JOIN runs ON id = run_id WHERE seed = $1`,
      [site.origin],
    );
    expect(logs).toHaveLength(1);
  });

  test('with checkPages, a change depends on the content and not on lastmod', async () => {
    const buildDatedSitemaps = (date) => ({ a: [['/1', date]], b: [['/2', date]] });
    const site = await startChangingSite(buildDatedSitemaps('2026-01-01'));
    Object.assign(site.routes, {
      '/1': buildHtmlPage('<p>One</p>'),
      '/2': buildHtmlPage('<p>Two</p>'),
    });
    const monitor = await createMonitor(api, [site.origin], { config: { checkPages: true } });
    await monitor.check();

    site.publish(buildDatedSitemaps('2026-02-02'));
    site.routes['/2'] = FORBIDDEN;
    expect(await monitor.checkAndReadChanges()).toEqual([]);
    site.routes['/2'] = buildHtmlPage('<p>Two, rewritten</p>');
    expect(await monitor.checkAndReadChanges()).toEqual(['changed /2']);
  });

  test('pagination returns each change once for any limit and order', async () => {
    const site = await startChangingSite({ a: ['/1'], b: ['/2'] });
    const monitor = await createMonitor(api, [site.origin]);
    await monitor.check();
    const { next: start } = (await api.get(`${monitor.path}/links`)).body;
    const urls = buildPageUrls(site.origin, 6500);
    site.publish({ b: buildUrlset([`${site.origin}/2`, ...urls]) });
    expect(await monitor.check()).toMatchObject({ added: 6500, cursor: start });

    async function readAll(query, after) {
      const { body } = await api.get(
        `${monitor.path}/changes?${query}${after ? `&after=${after}` : ''}`,
      );
      const page = body.changes.map(({ url }) => url);
      return body.has_more ? [...page, ...(await readAll(query, body.next))] : page;
    }
    expect(await readAll('limit=1999', start)).toEqual(urls);
    expect(await readAll('limit=2001&order=newest')).toEqual(urls.toReversed());
    expect((await api.get(`${monitor.path}/links`)).body.links).toHaveLength(6502);
  });

  test("deletes changes after 90 days, and rejects an expired cursor or another monitor's", async () => {
    const site = await startChangingSite({ a: ['/1'], b: ['/2'] });
    const monitor = await createMonitor(api, [site.origin]);
    const { cursor: tooOld } = await monitor.check();
    site.publish({ a: ['/1', '/3'] });
    await monitor.check();
    site.publish({ a: ['/1', '/3', '/4'] });
    const { cursor: kept } = await monitor.check();
    await embedded.query(
      `UPDATE change_chunks SET created_at = now() - interval '2161 hours' + first_index * interval '2 hours'
       WHERE monitor_id = $1`,
      [monitor.id],
    );

    // A worker cleans up when it starts.
    const worker = await startProcess('worker', embedded.env);
    onTestFinished(() => worker.stop());
    const read = (after) => api.get(`${monitor.path}/changes?after=${after}`);
    await waitUntil(async () => (await read(tooOld)).status !== 200);
    expectError(await read(tooOld), 410, 'CURSOR_EXPIRED', /90 days/);
    for (const after of [kept, '']) {
      expect((await read(after)).body.changes).toMatchObject([{ url: `${site.origin}/4` }]);
    }
    expect((await api.get(`${monitor.path}/links`)).body.links).toHaveLength(4);

    const other = await createMonitor(api, [site.origin]);
    for (const bad of [kept, 'nonsense', `${other.id.slice(0, 8)}-1`]) {
      const response = await api.get(`${other.path}/changes?after=${bad}`);
      expectError(response, 400, 'INVALID_ATTRIBUTES', /^after/);
    }
  });

  test('only the last checks keep their runs, and the baseline needs none', async () => {
    const site = await startChangingSite({ a: ['/1'], b: ['/2'] });
    const monitor = await createMonitor(api, [site.origin]);
    for (let count = 0; count < 4; count++) await monitor.check();
    const listBatchIds = async () =>
      (await monitor.checks()).flatMap((check) => check.batch_id ?? []);
    await waitUntil(async () => (await listBatchIds()).length === 3);
    expect((await api.get(`/runs?q=${site.origin}/`)).body.total).toBe(3);

    for (const id of await listBatchIds()) await api.delete(`/batches/${id}`);
    site.publish({ a: ['/1', '/3'] });
    expect(await monitor.checkAndReadChanges()).toEqual(['added /3']);

    expect((await api.delete(monitor.path)).status).toBe(202);
    expectError(await api.get(monitor.path), 404, 'MONITOR_NOT_FOUND');
    expect((await api.get(`/runs?q=${site.origin}/`)).body.total).toBe(0);
  });
});

describe('while sources fail', () => {
  const buildLinkPage = (...paths) =>
    buildHtmlPage(paths.map((path) => `<a href="${path}">Link</a>`).join(''));

  test.for(['/robots.txt', '/index.xml', '/a.xml'])(
    'an outdated sitemap that is probed when %s fails causes no change',
    async (failing) => {
      const site = await startChangingSite({ a: [['/1', '2026-01-01'], '/2'] });
      site.publish({ index: buildSitemapIndex([`${site.origin}/a.xml`]) });
      site.publish({ sitemap: [['/1', '2019-01-01'], '/2', '/long-gone'] });
      site.routes['/robots.txt'] = buildRobotsTxt(`${site.origin}/index.xml`);
      const monitor = await createMonitor(api, [site.origin]);
      await monitor.check();

      site.publish({ a: [['/1', '2026-01-01'], '/3'] });
      const working = site.routes[failing];
      site.routes[failing] = FORBIDDEN;
      expect(await monitor.check()).toMatchObject({ failed_sites: 1, total: 2 });
      expect(await monitor.readNewChanges()).toEqual([]);
      site.routes[failing] = working;
      site.publish({ sitemap: [] });
      expect(await monitor.checkAndReadChanges()).toEqual(['added /3', 'removed /2']);
    },
  );

  test('a fallback crawl does not suppress a new page', async () => {
    const site = await startChangingSite({ a: ['/1'], b: ['/2'] });
    const monitor = await createMonitor(api, [site.origin], { config: { followLinks: 'auto' } });
    Object.assign(site.routes, {
      '/': buildLinkPage('/1'),
      '/3': buildHtmlPage(),
      '/unlisted': buildHtmlPage(),
    });
    await monitor.check();

    site.routes['/1'] = buildLinkPage('/3', '/unlisted');
    site.publish({ a: FORBIDDEN, b: FORBIDDEN });
    await monitor.check();
    site.publish({ a: ['/1', '/3'], b: ['/2'] });
    expect(await monitor.check()).toMatchObject({ total: 3 });
    expect(await monitor.readNewChanges()).toEqual(['added /3']);
  });

  test('the entries of a fallback feed are not added until a sitemap lists them', async () => {
    const site = await startChangingSite({ a: ['/post-2'], b: ['/about'] });
    const posts = [1, 2, 3].map(
      (day) =>
        `<item><link>${site.origin}/post-${day}</link><pubDate>${day} Jun 2026 00:00:00 GMT</pubDate></item>`,
    );
    site.routes['/'] = buildHtmlPage(
      '',
      '<link rel="alternate" type="application/rss+xml" href="/rss">',
    );
    site.routes['/rss'] = `<rss version="2.0"><channel>${posts.join('')}</channel></rss>`;
    const monitor = await createMonitor(api, [site.origin]);
    await monitor.check();

    site.publish({ a: FORBIDDEN, b: FORBIDDEN });
    expect(await monitor.checkAndReadChanges()).toEqual([]);
    site.publish({ a: ['/post-2', '/post-3'], b: ['/about'] });
    expect(await monitor.checkAndReadChanges()).toEqual(['added /post-3']);
  });

  test('intermittent page failures do not suppress a new page in a crawl', async () => {
    const pages = {
      '/a': buildLinkPage(),
      '/flaky': buildLinkPage(),
      '/1': buildLinkPage(),
      '/2': buildLinkPage(),
    };
    const site = await startSite({
      ...pages,
      '/': buildLinkPage('/a', '/flaky', '/x'),
      '/x': FORBIDDEN,
    });
    onTestFinished(site.close);
    const monitor = await createMonitor(api, [site.origin], { config: { followLinks: 'always' } });
    const updateAndReadChanges = (routes) => {
      Object.assign(site.routes, routes);
      return monitor.checkAndReadChanges();
    };
    await monitor.check();

    expect(await updateAndReadChanges({ '/flaky': FORBIDDEN, '/a': buildLinkPage('/1') })).toEqual([
      'added /1',
    ]);
    expect(
      await updateAndReadChanges({ '/flaky': buildLinkPage(), '/1': buildLinkPage('/2') }),
    ).toEqual(['added /2']);
    expect(
      await updateAndReadChanges({ '/x': buildLinkPage('/behind'), '/behind': buildLinkPage() }),
    ).toEqual([]);
  });
});
