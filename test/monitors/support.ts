import { expect, onTestFinished } from 'vitest';
import { waitUntil } from '../support/server.ts';
import {
  buildHtmlPage,
  buildSiteWithSitemap,
  buildSitemapIndex,
  startSite,
  buildUrlset,
} from '../support/site.ts';

/** Never due during a test, unless the test makes it so. */
export const LEAP_DAY = { cron: '0 0 29 2 *' };

export const FORBIDDEN = { status: 403, body: 'Forbidden' };

/**
 * A site with an index of the sitemaps `a` and `b`. Each is a list of paths or of `[path, lastmod]`,
 * or a route of its own. `publish` replaces those that it is given. A page exists while the last
 * list of a sitemap has it, unless `site.routes` has another route for it.
 */
export async function startChangingSite(sitemaps) {
  const site = await startSite((origin) => ({
    ...buildSiteWithSitemap(origin, buildSitemapIndex([`${origin}/a.xml`, `${origin}/b.xml`])),
    '/': buildHtmlPage(),
  }));
  onTestFinished(site.close);
  const toEntry = (entry) =>
    Array.isArray(entry) ? { loc: site.origin + entry[0], lastmod: entry[1] } : site.origin + entry;
  const lists = {};
  const page = buildHtmlPage();
  function publish(changed) {
    for (const [name, pages] of Object.entries(changed)) {
      site.routes[`/${name}.xml`] = Array.isArray(pages) ? buildUrlset(pages.map(toEntry)) : pages;
      if (Array.isArray(pages)) lists[name] = pages.map((entry) => [entry].flat()[0]);
    }
    for (const path in site.routes) if (site.routes[path] === page) delete site.routes[path];
    for (const path of Object.values(lists).flat()) site.routes[path] ??= page;
  }
  publish(sitemaps);
  return { ...site, publish };
}

export async function createMonitor(api, urls, fields = {}) {
  const created = await api.post('/monitors', { urls, schedule: LEAP_DAY, ...fields });
  expect(created.status, created.text).toBe(201);
  const { id } = created.body;
  const path = `/monitors/${id}`;
  let cursor;

  const monitor = {
    id,
    path,
    created: created.body,
    read: async () => (await api.get(path)).body,
    update: (body) => api.call('PATCH', path, body),
    checks: async () => (await api.get(`${path}/checks?limit=1000`)).body.checks,
    /** The latest check, once there are `count` and it has ended. */
    ended: (count = 1) =>
      waitUntil(async () => {
        const checks = await monitor.checks();
        return checks.length >= count && checks[0].status !== 'processing' && checks[0];
      }),
    async check() {
      expect((await api.post(`${path}/checks`)).status).toBe(201);
      return monitor.ended();
    },
    /** The changes since the last call, such as `added /a`. */
    async readNewChanges() {
      const { body } = await api.get(`${path}/changes${cursor ? `?after=${cursor}` : ''}`);
      cursor = body.next;
      return body.changes.map(({ kind, url }) => `${kind} ${new URL(url).pathname}`);
    },
    async checkAndReadChanges() {
      await monitor.check();
      return monitor.readNewChanges();
    },
  };
  return monitor;
}
