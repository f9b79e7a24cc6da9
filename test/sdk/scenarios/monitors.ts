import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { buildHtmlPage, buildUrlset } from '../../support/site.ts';
import { collect, matchError, startSitemapSite, startSiteWithPages, getUrls } from './support.ts';

export function defineMonitorScenarios({ connect }) {
  const schedule = { cron: '0 6 1 1 *', timezone: 'Europe/Berlin' };

  test("a monitor's feed is read in pages, and continues from a saved cursor", async () => {
    const { monitors } = connect();
    const site = await startSitemapSite(() => buildUrlset(['/kept', '/gone']));
    const { id } = await monitors.create({ urls: [site.origin], schedule });
    const checkNow = async () => monitors.waitForCheck(id, (await monitors.check(id)).id);
    await checkNow();
    const baseline = await monitors.links(id);
    expect(getUrls(baseline.links).sort()).toEqual([`${site.origin}/gone`, `${site.origin}/kept`]);

    site.routes['/kept'] = buildHtmlPage();
    site.routes['/sitemap.xml'] = buildUrlset(['/kept', '/new', '/newer']);
    const check = await checkNow();
    expect(check).toMatchObject({ status: 'completed', added: 2, removed: 1 });
    const pages = await collect(monitors.changePages(id, { after: baseline.next, limit: 2 }));
    expect(pages.map((page) => page.changes.length)).toEqual([2, 1]);
    const { next } = pages[1];
    expect(await collect(monitors.changePages(id, { after: next }))).toMatchObject([
      { changes: [], next },
    ]);
    expect((await monitors.changes(id)).changes).toEqual(pages.flatMap((page) => page.changes));
    const filter = { site: site.origin, check_id: check.id };
    expect((await monitors.changes(id, filter)).changes).toHaveLength(3);
    const csv = await (await monitors.exportChanges(id, filter)).text();
    expect(csv.match(/,(added|removed),/g)).toHaveLength(3);
    expect((await monitors.checks(id, { limit: 1 })).total).toBe(2);
    expect(await monitors.unconfirmed(id)).toEqual({ pages: [] });
  });

  test('a monitor is created once, listed, paused and deleted', async () => {
    const { monitors } = connect();
    const request = { name: 'Shop', urls: [(await startSiteWithPages(1)).origin], schedule };
    const idempotencyKey = randomUUID();
    const { id } = await monitors.create(request, { idempotencyKey });
    expect((await monitors.create(request, { idempotencyKey })).id).toBe(id);
    expect((await monitors.list({ limit: 1 })).monitors).toMatchObject([{ id, name: 'Shop' }]);
    expect((await collect(monitors.iterate()))[0].id).toBe(id);

    expect(await monitors.update(id, { paused: true })).toMatchObject({ next_check_at: null });
    await expect(monitors.waitForCheck(id, randomUUID())).rejects.toMatchObject(
      matchError('NOT_FOUND'),
    );
    await monitors.delete(id);
    await expect(monitors.get(id)).rejects.toMatchObject(matchError('MONITOR_NOT_FOUND'));
  });
}
