import { expect, test } from 'vitest';
import { createGate } from '../../support/site.ts';
import { faults } from '../faulty-proxy.ts';
import { createCompletedRun, matchError, startSitemapSite, startSiteWithPages } from './support.ts';

export function defineNetworkScenarios({ connect, proxy }) {
  const countRuns = async (site) => (await connect().runs.list({ q: `${site.origin}/once` })).total;

  test('map, runs.retry and batches.create are idempotent when responses are lost', async () => {
    const client = connect();
    const site = await startSiteWithPages(1);
    const url = `${site.origin}/once`;
    proxy().injectFaults(/^POST/, faults.dropResponse, faults.respond(502, '<h1>Bad gateway</h1>'));
    const run = await client.runs.wait((await client.map({ url })).id);
    proxy().injectFaults(/^POST/, faults.dropResponse);
    await client.runs.wait((await client.runs.retry(run.id)).id);
    proxy().injectFaults(/^POST/, faults.dropResponse);
    await client.batches.wait((await client.batches.create({ urls: [url] })).id);
    expect(await countRuns(site)).toBe(3);
  });

  test('runs.cancel and runs.delete succeed when the first response is lost', async () => {
    const client = connect();
    const { id } = await client.map({
      url: (await startSitemapSite(() => createGate('').route)).origin,
    });
    proxy().injectFaults(/^POST/, faults.dropResponse);
    expect(await client.runs.cancel(id)).toEqual({ success: true });
    proxy().injectFaults(/^DELETE/, faults.dropResponse);
    expect(await client.runs.delete(id)).toEqual({ success: true });
  });

  test('keys.create is not retried when its response is lost', async () => {
    proxy().injectFaults(/^POST/, faults.dropResponse);
    const creating = connect().keys.create({ name: 'lost', scopes: ['runs:read'] });
    await expect(creating).rejects.toMatchObject(matchError('CONNECTION_FAILED'));
    expect(proxy().requests).toHaveLength(1);
  });

  test('an interrupted download is resumed, or fails once maxRetries is exhausted', async () => {
    const client = connect();
    const site = await startSiteWithPages(300);
    const { id } = await createCompletedRun(client, site);
    const download = async (from) => (await from.runs.export(id, { format: 'csv' })).text();
    const expected = await download(client);

    proxy().injectFaults(/export/, faults.truncateAfter(3001), faults.truncateAfter(100));
    expect(await download(client)).toBe(expected);
    proxy().injectFaults(/^GET/, faults.truncateAfter(3001));
    expect((await client.runs.result(id)).links).toHaveLength(300);
    proxy().injectFaults(/export/, faults.truncateAfter(3001));
    await expect(download(connect({ maxRetries: 0 }))).rejects.toMatchObject(
      matchError('CONNECTION_FAILED'),
    );
  });

  test('waits for a short Retry-After, and throws on a long one', async () => {
    const body = JSON.stringify({
      success: false,
      code: 'RATE_LIMIT_EXCEEDED',
      message: 'Slow down.',
    });
    proxy().injectFaults(/^GET/, faults.respond(429, body, { 'retry-after': '1' }));
    await connect().account();
    const [rejected, repeated] = proxy().requests;
    expect(repeated.atMs - rejected.atMs).toBeGreaterThan(950);

    proxy().injectFaults(/^GET/, faults.respond(429, body, { 'retry-after': '3600' }));
    await expect(connect().account()).rejects.toMatchObject({
      status: 429,
      retryAfterSeconds: 3600,
    });
  });

  test('fails after requestTimeoutMs without data', async () => {
    proxy().injectFaults(/^GET/, faults.neverRespond, faults.neverRespond);
    const client = connect({ requestTimeoutMs: 200, maxRetries: 1 });
    await expect(client.account()).rejects.toMatchObject(matchError('CONNECTION_FAILED'));
  });

  test('a redirect or an HTML page throws UNEXPECTED_RESPONSE', async () => {
    const client = connect({ baseUrl: `${proxy().origin}/api/v1/` });
    proxy().injectFaults(/^POST/, faults.respond(301, '', { location: '/api/v1/runs' }));
    await expect(client.map({ url: 'a.example' })).rejects.toMatchObject(
      matchError('UNEXPECTED_RESPONSE'),
    );
    proxy().injectFaults(/^GET \/api\/v1\/account/, faults.respond(200, '<h1>Sign in</h1>'));
    await expect(client.account()).rejects.toMatchObject(matchError('UNEXPECTED_RESPONSE'));
  });

  test('an interrupted batch export fails instead of resuming', async () => {
    const client = connect();
    const { id } = await client.batches.create({ urls: [(await startSiteWithPages(300)).origin] });
    await client.batches.wait(id);
    proxy().injectFaults(/export/, faults.truncateAfter(3001));
    const download = async () => (await client.batches.export(id)).text();
    await expect(download()).rejects.toMatchObject(matchError('CONNECTION_FAILED'));
  });

  test('a health check is not retried', async () => {
    proxy().injectFaults(/readyz/, faults.respond(503, ''));
    await expect(connect().health()).rejects.toMatchObject({ status: 503 });
  });
}
