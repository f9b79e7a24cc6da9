import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { startChainSite } from '../../support/chain-site.ts';
import { createGate, buildPageUrls, buildUrlset } from '../../support/site.ts';
import {
  collect,
  createCompletedRun,
  matchError,
  startSitemapSite,
  startSiteWithPages,
  getUrls,
} from './support.ts';

export function defineRunScenarios({ connect }) {
  test('starts a map and reads its result in full, in pages and as an export', async () => {
    const client = connect();
    const site = await startSiteWithPages(10_050);
    const expected = buildPageUrls(site.origin, 10_050);
    const { id, status } = await client.map({ url: site.origin, config: { limit: 20_000 } });
    expect(status).toBe('pending');

    expect(getUrls((await client.runs.result(id)).links)).toEqual(expected);
    expect(getUrls((await client.runs.get(id)).result_data.links)).toEqual(expected);
    expect((await client.runs.get(id, { links: false })).result_data.links).toBeUndefined();
    const page = await client.runs.links(id, { offset: 5, limit: 2 });
    expect(getUrls(page.links)).toEqual(expected.slice(5, 7));
    expect(getUrls(await collect(client.runs.iterateLinks(id)))).toEqual(expected);
    const file = await client.runs.export(id, { format: 'txt' });
    expect(await file.text()).toBe(`${expected.join('\n')}\n`);
  });

  test('runs.wait times out, and the run can be cancelled, retried and deleted', async () => {
    const client = connect();
    const gate = createGate(buildUrlset(['/a']));
    const site = await startSitemapSite(() => gate.route);
    const { id } = await client.map({ url: site.origin });

    await expect(client.runs.wait(id, { timeoutMs: 50 })).rejects.toMatchObject(
      matchError('WAIT_TIMEOUT'),
    );
    const invalidState = matchError('INVALID_RUN_STATE', { status: 409 });
    await expect(client.runs.delete(id)).rejects.toMatchObject(invalidState);
    await expect(client.runs.export(id)).rejects.toMatchObject(invalidState);
    await client.runs.cancel(id);
    expect((await client.runs.wait(id)).status).toBe('cancelled');
    await expect(client.runs.result(id)).rejects.toMatchObject({
      name: 'RunFailedError',
      runId: id,
    });

    gate.open();
    const retry = await client.runs.retry(id);
    expect(await client.runs.wait(retry.id)).toMatchObject({ status: 'completed', retry_of: id });
    await client.runs.delete(id);
    await expect(client.runs.delete(id)).rejects.toMatchObject(
      matchError('RUN_NOT_FOUND', { status: 404 }),
    );
  });

  test('runs.stop keeps the links of a crawl, and runs.retry with resume continues it', async () => {
    const client = connect();
    const site = await startChainSite(6, 3);
    const { id } = await client.map({ url: site.origin, config: { followLinks: 'always' } });
    await site.waitUntilBlocked();
    expect(await client.runs.stop(id)).toMatchObject({ id, stop_requested: true });
    expect(await client.runs.wait(id)).toMatchObject({ outcome: 'truncated', resumable: true });

    site.open();
    const resumed = await client.runs.retry(id, { resume: true });
    expect(getUrls((await client.runs.result(resumed.id)).links)).toEqual(site.urls);
    expect(site.getRequestCounts()).toEqual([1, 1, 1, 2, 1, 1]);
  });

  test('runs.diff lists the changes since the previous run', async () => {
    const client = connect();
    const site = await startSitemapSite(() =>
      buildUrlset(['/gone', { loc: '/kept', lastmod: '2026-01-01' }]),
    );
    const first = await createCompletedRun(client, site);
    site.routes['/sitemap.xml'] = buildUrlset([{ loc: '/kept', lastmod: '2026-02-02' }, '/new']);
    const second = await createCompletedRun(client, site);

    expect(await client.runs.diff(second.id)).toMatchObject({
      added: [{ url: `${site.origin}/new` }],
      removed: [{ url: `${site.origin}/gone` }],
      changed: [{ url: `${site.origin}/kept`, previous_lastmod: '2026-01-01' }],
      unconfirmed: [],
      complete: true,
      against: first.id,
    });
    const backwards = await client.runs.diff(first.id, { against: second.id });
    expect(getUrls(backwards.added)).toEqual([`${site.origin}/gone`]);
  });

  test('errors carry a code, a status and the invalid field', async () => {
    await expect(connect().map({ url: 'a.example', config: { limt: 1 } })).rejects.toMatchObject({
      name: 'ApiError',
      code: 'INVALID_ATTRIBUTES',
      status: 400,
      details: [{ field: 'config.limt' }],
    });
    const unauthorized = connect({ apiKey: 'wrong' });
    await expect(unauthorized.runs.list()).rejects.toMatchObject(
      matchError('UNAUTHORIZED', { status: 401 }),
    );
    await expect(connect().runs.get('')).rejects.toMatchObject(matchError('INVALID_ATTRIBUTES'));
  });

  test("a failed run's result is an error with the run's code", async () => {
    const client = connect();
    const site = await startSitemapSite(() => '');
    site.routes = new Proxy({}, { get: () => (request) => request.socket.destroy() });
    const { id } = await client.map({ url: site.origin });
    await expect(client.runs.result(id)).rejects.toMatchObject(matchError('SITE_UNREACHABLE'));
  });

  test("the caller's idempotency key gives the same run to another client", async () => {
    const request = { url: (await startSiteWithPages(1)).origin };
    const idempotencyKey = randomUUID();
    const first = await connect().map(request, { idempotencyKey });
    const again = await connect({ maxRetries: 0 }).map(request, { idempotencyKey });
    expect(again.id).toBe(first.id);
    await connect().runs.wait(first.id);
  });

  test('runs are found by outcome, and retried with a higher limit', async () => {
    const client = connect();
    const site = await startSiteWithPages(3);
    const truncatedRun = await createCompletedRun(client, site, { limit: 2 });
    expect(truncatedRun).toMatchObject({ outcome: 'truncated', result_data: { complete: false } });
    const retry = await client.runs.retry(truncatedRun.id, { config: { limit: 3 } });
    expect(await client.runs.wait(retry.id, { links: false, details: true })).toMatchObject({
      outcome: 'ok',
      result_data: { total: 3, complete: true, coverage: 'sitemap' },
    });

    const url = site.origin;
    expect((await client.runs.list({ url, outcome: 'ok' })).runs).toMatchObject([{ id: retry.id }]);
    const both = client.runs.iterate({
      url,
      outcome: ['ok', 'truncated'],
      orderBy: 'created_at:asc',
    });
    expect(await collect(both)).toMatchObject([{ id: truncatedRun.id }, { id: retry.id }]);
  });

  test('cancelMany and deleteMany affect all matching runs', async () => {
    const client = connect();
    const { origin: url } = await startSitemapSite(() => createGate('').route);
    await client.map({ url });
    await client.map({ url });
    const ids = (await client.runs.ids({ url })).runs.map((run) => run.id);
    expect(await client.runs.cancelMany(ids)).toEqual({ success: true, count: 2 });
    expect(await client.runs.deleteMany(ids)).toEqual({ success: true, count: 2 });
  });

  test('runs.audit reports a dead sitemap entry', async () => {
    const client = connect();
    const site = await startSitemapSite(() => buildUrlset(['/', '/dead']));
    const { id } = await createCompletedRun(client, site, {
      followLinks: 'always',
      checkPages: true,
    });
    expect((await client.runs.audit(id)).findings[0]).toMatchObject({
      kind: 'dead_entry',
      urls: [{ url: `${site.origin}/dead`, status_code: 404 }],
    });
  });
}
