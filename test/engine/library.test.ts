import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { MapmillError, mapResultSchema } from '@mapmill/contracts';
import { CrawlerClient } from '@mapmill/crawler';
import { expect, test } from 'vitest';
import { ROOT } from '../support/cli.ts';
import { FakeClock } from '../support/fake-clock.ts';
import { createGate, buildPageUrls, buildUrlset } from '../support/site.ts';
import { AB, SITE, startWeb, withChildren, withSitemap } from './web.ts';

/** A site whose first sitemap has two entries, and whose second does not respond. */
async function startStalledWeb() {
  const gate = createGate('');
  const web = await startWeb(withChildren([buildUrlset(AB), gate.route]));
  const waitUntilClosed = () => expect.poll(() => web.server.openConnections()).toBe(0);
  return { ...web, reached: gate.reached, waitUntilClosed };
}

test('map() and links() return the same result, which matches mapResultSchema', async () => {
  const { client } = await startWeb(withSitemap(buildUrlset(AB)));
  const result = await client.map(new URL(SITE));
  expect(mapResultSchema.parse(result)).toEqual(result);

  const stream = client.links(SITE);
  expect(() => stream.summary).toThrow('iterated');
  expect({ links: await Array.fromAsync(stream), ...stream.summary }).toEqual(result);
  await expect(Array.fromAsync(stream)).rejects.toThrow('only once');
});

test('ending the iteration early closes the connections', async () => {
  const { client, reached, waitUntilClosed } = await startStalledWeb();
  for await (const link of client.links(SITE)) {
    expect(link.url).toBe(AB[0]);
    await reached;
    break;
  }
  await waitUntilClosed();
});

test('a signal closes the connections and rejects with its reason', async () => {
  const { client, reached, waitUntilClosed } = await startStalledWeb();
  const controller = new AbortController();
  const mapping = client.map(SITE, { signal: controller.signal });
  await reached;
  controller.abort('enough');
  await expect(mapping).rejects.toBe('enough');
  await waitUntilClosed();
  await expect(client.map(SITE, { signal: controller.signal })).rejects.toBe('enough');
});

test('closing the client aborts its maps', async () => {
  const { client, reached, waitUntilClosed } = await startStalledWeb();
  const mapping = client.map(SITE);
  await reached;
  await client.close();
  await expect(mapping).rejects.toMatchObject({ name: 'AbortError' });
  await waitUntilClosed();
});

test('stop() returns the links found so far, and marks the map as truncated', async () => {
  const { client } = await startStalledWeb();
  const stream = client.links(SITE);
  for await (const _links of stream.batches()) stream.stop();
  expect(stream.summary).toMatchObject({
    total: 2,
    truncated_by: 'timeout',
    diagnostics: [{ code: 'stopped' }],
  });
});

test('calls onProgress during the map and at its end', async () => {
  const gate = createGate(buildUrlset([`${SITE}/c`]));
  const { client } = await startWeb(withChildren([buildUrlset(AB), gate.route]));
  const reports = [];
  const onProgress = (progress) => {
    reports.push(progress);
    if (progress.links === 2) gate.open();
  };
  await client.map(SITE, { onProgress });
  expect(reports.at(-1)).toEqual({
    links: 3,
    sitemaps_found: 3,
    sitemaps_read: 3,
    bytes: expect.any(Number),
  });
});

test('a slow consumer pauses the download, which does not count against requestTimeout', async () => {
  const clock = new FakeClock();
  const routes = withSitemap(buildUrlset(buildPageUrls(SITE, 60_000)));
  const { client } = await startWeb(routes, { clock, budget: { bufferedBytes: 1 } });
  let bytesRead = 0;
  const stream = client.links(SITE, {
    requestTimeout: 1000,
    onProgress: ({ bytes }) => (bytesRead = bytes),
  });
  let bytesWhilePaused;
  for await (const _links of stream.batches()) {
    if (bytesWhilePaused) continue;
    await expect.poll(() => client.budgetSpent && bytesRead > 0).toBe(true);
    await clock.advance(5000);
    bytesWhilePaused = bytesRead;
  }
  expect(bytesWhilePaused).toBeLessThan(1_000_000);
  expect(stream.summary).toMatchObject({ total: 60_000, warnings: [] });
});

test.each([
  ['ftp://site.test', {}, 'url'],
  [SITE, { limt: 5 }, 'limt'],
  [SITE, { limit: 0 }, 'limit'],
  [SITE, { proxyUrl: 'socks5://me:pw@127.0.0.1' }, 'proxy'],
])('rejects %s with %o, and names the field', async (url, options, field) => {
  const { client } = await startWeb({});
  const error = await client.map(url, options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(MapmillError);
  expect(error).toMatchObject({ code: 'INVALID_ATTRIBUTES', details: [{ field }] });
});

test('the constructor rejects an invalid CIDR in allowNetworks', () => {
  expect(() => new CrawlerClient({ allowNetworks: ['intranet'] })).toThrow('allowNetworks.0');
});

test('a script that never closes its client still exits', async () => {
  const { server } = await startWeb(withSitemap(buildUrlset(AB)));
  const script = `
    import { CrawlerClient } from '@mapmill/crawler';
    const client = new CrawlerClient({ proxy: '${server.origin}', proxyResolvesNames: true });
    const { total } = await client.map('${SITE}', { timeout: 600_000, onProgress() {} });
    process.stdout.write(String(total));`;
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ['--input-type=module', '-e', script],
    { cwd: ROOT },
  );
  expect(stdout).toBe('2');
});

test('progress includes prefetched sitemaps while the first one is pending', async () => {
  const gate = createGate(buildUrlset(AB));
  const { client } = await startWeb(
    withChildren([gate.route, buildUrlset(buildPageUrls(SITE, 1000))]),
  );
  const onProgress = ({ bytes, sitemaps_read }) =>
    bytes > 40_000 && sitemaps_read === 2 && gate.open();
  expect((await client.map(SITE, { onProgress })).total).toBe(1002);
});
