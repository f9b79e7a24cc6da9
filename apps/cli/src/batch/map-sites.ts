import { MapmillError } from '@mapmill/contracts';
import { getMaxOpenSockets } from '@mapmill/http';
import pLimit from 'p-limit';
import { PageRequester } from '../diff/page-requests.ts';
import { createCrawler } from '../map/crawler.ts';
import { AdaptiveConcurrency } from './concurrency.ts';
import { openDownloadLog } from './download-log.ts';
import { runConcurrently, type Job } from './mapper.ts';
import type { Shard } from './shards.ts';

/** Maps and records the sites of `job` in this thread. */
export async function mapSites(
  { flags, options, shardCount }: Omit<Shard, 'sites'>,
  { sites, directory, recorder, stop }: Job,
): Promise<void> {
  const { signal } = stop;
  const crawler = createCrawler(flags, { budget: { parserThread: shardCount === 1 } });
  const requester = new PageRequester(flags, options, { client: crawler });
  const adaptive = new AdaptiveConcurrency(getMaxOpenSockets());
  const limit = pLimit(flags.concurrency ?? adaptive.value);
  await runConcurrently(sites, limit, stop, async (site) => {
    const origin = { site: site.key };
    try {
      using log = openDownloadLog(directory, site.key);
      const map = crawler.links(site.typedWithCredentials, { ...options, ...log.options, signal });
      await recorder.saveResult(origin, map, requester.forSite(site.typedWithCredentials, signal));
      log.commit(map.summary.total > 0 && map.summary.truncated_by !== 'timeout');
    } catch (error) {
      const isSiteFailure = error instanceof MapmillError && error.code !== 'INVALID_ATTRIBUTES';
      if (!isSiteFailure || signal.aborted) throw error;
      recorder.saveFailure(origin, error.code, error.message);
    }
    limit.concurrency = flags.concurrency ?? adaptive.update();
  });
  await crawler.close();
}
