import { deepStrictEqual, strictEqual } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatCount } from '@mapmill/text';
import { queryDatabase } from '../../test/support/services.ts';
import { measureElapsedMs, formatMs, withSite, type Measurements } from '../platform/measure.ts';
import { createOtherWorkspace, type Platform } from '../platform/platform.ts';
import { DOCS, pageCount, SMALL_SITES, type SiteShape } from '../site/site-shape.ts';
import { startSite } from '../site/start-site.ts';
import { getMedian } from '../timing/statistics.ts';

const MONITORS = 1000;
const SAMPLE_INTERVAL_MS = 250;
const LEAP_DAY_SCHEDULE = { cron: '0 0 29 2 *' };

/** The usual size of a large site, and ten times that. */
export const LARGE_SITES: SiteShape[] = [1, 10].map((documents) => {
  return { documents, entriesEach: 10_000, latencyMs: 0 };
});

/** Times monitors that are due simultaneously, and another workspace's concurrent small map. */
export async function measureDueMonitors(
  platform: Platform,
  sitesPerMonitor: number,
): Promise<Measurements> {
  const query = (sql: string) => queryDatabase(platform.databaseUrl, sql);
  const other = await createOtherWorkspace(platform);
  const [sites, small] = await Promise.all([startSite(SMALL_SITES), startSite(DOCS)]);
  async function mapSmallSite(): Promise<void> {
    const run = await other.runs.wait((await other.map({ url: small.origin })).id);
    strictEqual(run.result_data?.links?.length, pageCount(DOCS));
  }

  try {
    for (let index = 0; index < MONITORS; index += 1) {
      const first = (index * sitesPerMonitor) % sites.origins.length;
      const urls = sites.origins.slice(first, first + sitesPerMonitor);
      await platform.client.monitors.create({ urls, schedule: LEAP_DAY_SCHEDULE });
    }
    await mapSmallSite();

    const smallMs: number[] = [];
    const allMs = await measureElapsedMs(async () => {
      await query('UPDATE monitors SET next_check_at = now()');
      const SELECT_LAST_FINISHED = `SELECT FROM monitor_checks WHERE status <> 'processing' OFFSET ${MONITORS - 1}`;
      while ((await query(SELECT_LAST_FINISHED)).length === 0) {
        smallMs.push(await measureElapsedMs(mapSmallSite));
        await sleep(SAMPLE_INTERVAL_MS);
      }
    });
    deepStrictEqual(
      await query('SELECT status, total, count(*)::int FROM monitor_checks GROUP BY 1, 2'),
      [{ status: 'completed', total: pageCount(SMALL_SITES) * sitesPerMonitor, count: MONITORS }],
    );

    const label = `${formatCount(MONITORS, 'monitor')} of ${formatCount(sitesPerMonitor, 'site')}`;
    return {
      [`${label}, due together`]: `${(allMs / 1000).toFixed(1)} s`,
      [`Another workspace's small map during ${label}`]: `${formatMs(getMedian(smallMs))} (slowest ${formatMs(Math.max(...smallMs))})`,
    };
  } finally {
    for (const site of [sites, small]) site.stop();
  }
}

/** A check of one large site against its baseline, beside the map that it includes. */
export async function measureLargeSites({
  client: { monitors, runs },
}: Platform): Promise<Measurements> {
  const measurements: Measurements = {};
  for (const shape of LARGE_SITES) {
    await withSite(shape, async (url) => {
      const { id } = await monitors.create({ urls: [url], schedule: LEAP_DAY_SCHEDULE });
      const check = async () => monitors.waitForCheck(id, (await monitors.check(id)).id);
      await check();
      const {
        total,
        added,
        batch_id: batchId,
        created_at: start,
        completed_at: end,
      } = await check();
      deepStrictEqual({ total, added }, { total: pageCount(shape), added: 0 });

      const [run] = (await runs.list({ batch_id: batchId ?? '' })).runs;
      const checkMs = Date.parse(end ?? '') - Date.parse(start);
      measurements[`A check of ${formatCount(pageCount(shape), 'URL')} (its map)`] =
        `${formatMs(checkMs)} (${formatMs(run?.processing_time_ms ?? Number.NaN)})`;
    });
  }
  return measurements;
}
