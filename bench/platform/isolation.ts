import { strictEqual } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import { AUDIT_OPTIONS } from '@mapmill/results';
import type { MapmillClient } from '@mapmill/sdk';
import { API_KEY } from '../../test/support/server.ts';
import { queryDatabase } from '../../test/support/services.ts';
import { pageCount, type SiteShape } from '../site/site-shape.ts';
import { getMedian } from '../timing/statistics.ts';
import { readPeakMegabytes } from '../timing/measure-process.ts';
import type { StressKind } from './stress-site-process.ts';
import { measureElapsedMs, formatMs, withSite, withSites, type Scenario } from './measure.ts';
import { fetchBytes, createOtherWorkspace } from './platform.ts';

const STRESS_SITE_SCRIPT = 'stress-site-process.ts';
const SMALL_SITE: SiteShape = { documents: 1, entriesEach: 50, latencyMs: 30 };
const SMALL_MAP_TIMEOUT_MS = 120_000;
// Longer than a run's default `timeout`, so that storing the results is measured too.
const MEASUREMENT_MS = 75_000;
const SAMPLE_INTERVAL_MS = 500;

const formatPeakRss = (pid: number | undefined): string =>
  `${readPeakMegabytes(pid)?.toFixed(0)} MB`;

async function mapSmallSite(client: MapmillClient, url: string): Promise<string> {
  const { id } = await client.map({ url });
  // Without `timeoutMs`, a crashed worker would block the benchmark indefinitely.
  const run = await client.runs.wait(id, { links: false, timeoutMs: SMALL_MAP_TIMEOUT_MS });
  strictEqual(run.result_data?.total, pageCount(SMALL_SITE));
  return id;
}

/** Measures the worker's peak RSS, and another workspace's map latency, during `count` runs. */
function createLoadScenario(
  label: string,
  kind: StressKind,
  count: number,
  config: typeof AUDIT_OPTIONS | { limit: number } = { limit: 100_000 },
): Scenario {
  return (platform) =>
    withSites(STRESS_SITE_SCRIPT, { kind, count }, (urls) =>
      withSite(SMALL_SITE, async (smallSiteUrl) => {
        const { client, databaseUrl, workerPid } = platform;
        const otherClient = await createOtherWorkspace(platform);
        await Promise.all(urls.map((url) => client.map({ url, config })));

        const latenciesMs: number[] = [];
        const deadline = performance.now() + MEASUREMENT_MS;
        const isActive = async () => (await client.runs.list({ status: 'processing' })).total > 0;
        do {
          latenciesMs.push(await measureElapsedMs(() => mapSmallSite(otherClient, smallSiteUrl)));
          await sleep(SAMPLE_INTERVAL_MS);
        } while (performance.now() < deadline && (await isActive()));

        const lostRuns = await queryDatabase(
          databaseUrl,
          'SELECT id FROM runs WHERE lost_attempts > 0',
        );
        strictEqual(lostRuns.length, 0, `${lostRuns.length} runs have lost_attempts > 0`);
        const latencies = [getMedian(latenciesMs), Math.max(...latenciesMs)].map(formatMs);
        return {
          [`${count} ${label}: worker's peak RSS; median and slowest 50-URL map`]: `${formatPeakRss(workerPid)}; ${latencies.join(', ')}`,
        };
      }),
    );
}

export const LOAD_SCENARIOS = {
  nested: createLoadScenario('runs of nested elements', 'nested', 32),
  endless: createLoadScenario('runs of 40 unterminated URLs', 'endless', 8),
  long: createLoadScenario('runs of 8,000-character URLs', 'long', 32),
  million: createLoadScenario('runs of a million-link site', 'million', 256),
  'large-pages-8': createLoadScenario('audits of 9 MB pages', 'largePages', 8, AUDIT_OPTIONS),
  'large-pages-100': createLoadScenario('audits of 9 MB pages', 'largePages', 100, AUDIT_OPTIONS),
  'many-links': createLoadScenario('audits of 50,000-link pages', 'manyLinks', 20, AUDIT_OPTIONS),
  'shop-audits': createLoadScenario('audits of shop pages', 'shop', 100, AUDIT_OPTIONS),
};

/** Reads of a run whose sitemap index lists 50,000 long URLs. */
export const manySitemaps: Scenario = (platform) =>
  withSites(STRESS_SITE_SCRIPT, { kind: 'sitemaps', count: 1 }, async ([url = '']) => {
    const { id } = await platform.client.map({ url, config: { maxSitemaps: 10 } });
    const poll = await fetchBytes(platform, `/api/v1/runs/${id}?links=false&wait=120`);
    const createTenRequests = (path: string) => () =>
      Promise.all(
        Array.from({ length: 10 }, () => fetchBytes(platform, `/api/v1/runs/${id}${path}`)),
      );
    const pagesMs = await measureElapsedMs(createTenRequests('/links?limit=1'));
    const fullResultsMs = await measureElapsedMs(createTenRequests(''));
    return {
      '50,000 sitemaps: a poll, ten concurrent pages of links': `${poll.length} bytes, ${formatMs(pagesMs)}`,
      "The same: ten concurrent full results, API's peak memory": `${formatMs(fullResultsMs)}, ${formatPeakRss(platform.apiPid)}`,
    };
  });

/** Another workspace's diff, after large diffs were aborted, and the API's memory with stalled readers. */
export const abandoned: Scenario = (platform) =>
  withSites(STRESS_SITE_SCRIPT, { kind: 'million', count: 2 }, (urls) =>
    withSite(SMALL_SITE, async (small) => {
      const { client, origin, apiPid } = platform;
      const other = await createOtherWorkspace(platform);
      const [against, id] = [await mapSmallSite(other, small), await mapSmallSite(other, small)];
      const large = await Promise.all(
        urls.map((url) => client.map({ url, config: { limit: 100_000 } })),
      );
      await Promise.all(large.map((run) => client.runs.wait(run.id, { links: false })));

      const path = `${origin}/api/v1/runs/${large[0]?.id}/diff?against=${large[1]?.id}`;
      const requestThirtyDiffs = (signal: AbortSignal) =>
        Promise.allSettled(
          Array.from({ length: 30 }, () =>
            fetch(path, { headers: { 'x-api-key': API_KEY }, signal }),
          ),
        );
      await requestThirtyDiffs(AbortSignal.timeout(200));
      const diffMs = await measureElapsedMs(() => other.runs.diff(id, { against }));

      const readers = new AbortController();
      const stalled = await requestThirtyDiffs(readers.signal);
      const peak = formatPeakRss(apiPid);
      readers.abort();
      strictEqual(stalled.filter(({ status }) => status === 'fulfilled').length, 30);
      return {
        'A small diff after 30 aborted large diffs': formatMs(diffMs),
        "API's peak memory with 30 stalled diffs": peak,
      };
    }),
  );

/** Time to reject a request body of deeply nested arrays. */
export const nestedBody: Scenario = async ({ origin }) => {
  const body = `{"urls":${'['.repeat(3e6)}${']'.repeat(3e6)}}`;
  const request = { method: 'POST', headers: { 'x-api-key': API_KEY }, body };
  const rejectionMs = await measureElapsedMs(async () => {
    strictEqual((await fetch(`${origin}/api/v1/batches`, request)).status, 400);
  });
  return { 'Rejecting a body nested 3,000,000 deep': formatMs(rejectionMs) };
};
