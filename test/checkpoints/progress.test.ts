import { systemClock } from '@mapmill/concurrency';
import { expect, test, vi } from 'vitest';
import { describeProgress } from '../../apps/cli/src/map/progress.ts';
import { anchors, at, SITE, stall, startWeb, withSitemap } from '../engine/web.ts';
import { buildHtmlPage, buildUrlset } from '../support/site.ts';
import { createCheckpoint } from './log.ts';

const PATHS = Array.from({ length: 19 }, (_, index) => `/p${index + 1}`);

/** Starts a crawl of 20 pages, of which the first `servedCount` respond, and waits for those. */
async function startStalledCrawl(servedCount, options, { hasSitemap = true } = {}) {
  const buildPage = (path) => buildHtmlPage(path + anchors(...PATHS));
  const pages = PATHS.map((path, index) => [
    path,
    index + 1 < servedCount ? buildPage(path) : stall,
  ]);
  const routes = {
    ...(hasSitemap && withSitemap(buildUrlset(at('/', ...PATHS)))),
    ...Object.fromEntries(pages),
    '/': buildPage('/'),
  };
  let nowMs = 0;
  const { client } = await startWeb(routes, { clock: { ...systemClock, now: () => nowMs } });
  const reports = [];
  const stream = client.links(SITE, { ...options, onProgress: (counts) => reports.push(counts) });
  const finished = Array.fromAsync(stream);
  const waitForReport = (expected) =>
    vi.waitFor(() => expect(reports.at(-1)).toMatchObject(expected), { timeout: 4000 });
  await waitForReport({ pages_read: servedCount });
  async function stop() {
    stream.stop();
    await finished;
  }
  return { reports, waitForReport, stop, advanceClock: (delayMs) => (nowMs += delayMs) };
}

test.each([
  [{ checkPages: true }, true],
  [{ followLinks: 'always' }, false],
  [{ followLinks: 'always', checkPages: true }, true],
  [{ followLinks: 'always', checkPages: true }, false],
])('counts each queued page once under %j (sitemap: %s)', async (options, hasSitemap) => {
  const { reports, stop } = await startStalledCrawl(4, options, { hasSitemap });
  expect(reports.at(-1)).toMatchObject({ pages_found: 20, pages_queued: 16 });
  await stop();
});

test('counts a link target that an audit checks early once', async () => {
  const { client } = await startWeb({
    '/': buildHtmlPage(anchors('/a')),
    '/a': buildHtmlPage(anchors('/b', '/c')),
    '/b': stall,
    '/c': stall,
  });
  const onProgress = vi.fn(({ pages_read }) => pages_read === 2 && stream.stop());
  const stream = client.links(SITE, { followLinks: 'always', checkPages: true, onProgress });
  await Array.fromAsync(stream);
  expect(onProgress.mock.calls.at(-2)[0]).toMatchObject({ pages_found: 4, pages_queued: 2 });
});

test('does not count a link that is only listed as queued', async () => {
  const nofollow = '<a rel="nofollow" href="/c">Link</a>';
  const { client } = await startWeb({ '/': buildHtmlPage(anchors('/a', '/b') + nofollow) });
  const onProgress = vi.fn();
  const { total } = await client.map(SITE, { followLinks: 'always', maxPages: 1, onProgress });
  expect(total).toBe(4);
  expect(onProgress.mock.lastCall[0]).toMatchObject({ pages_read: 1, pages_queued: 2 });
});

test('the rate and the remaining time exclude replayed pages', async () => {
  const first = createCheckpoint();
  await (await startStalledCrawl(8, { checkPages: true, checkpoint: first.checkpoint })).stop();
  const { checkpoint } = createCheckpoint(first.stored);
  const crawl = await startStalledCrawl(10, { checkPages: true, checkpoint });
  crawl.advanceClock(4000);
  await crawl.waitForReport({ pages_queued: 10, pages_per_second: 0.5, remaining_ms: 20_000 });
  expect(describeProgress(crawl.reports.at(-1))).toContain(
    '10 fetched, 10 queued, 0.5/s, 20 s left',
  );
  await crawl.stop();
  expect(crawl.reports.at(-1).remaining_ms).toBe(0);
});
