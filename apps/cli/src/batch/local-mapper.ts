import { isCrawl } from '@mapmill/contracts';
import { createCrawler } from '../map/crawler.ts';
import { resolveMapOptions } from '../map/options.ts';
import type { BatchFlags } from './flags.ts';
import { mapSites } from './map-sites.ts';
import { redactOptions, type Mapper } from './mapper.ts';
import { runShardThread, splitIntoShards } from './shards.ts';

export async function createLocalMapper(flags: BatchFlags): Promise<Mapper> {
  const options = await resolveMapOptions(flags);
  // Rejects an invalid proxy or browser endpoint before the output directory is changed.
  createCrawler(flags);
  return {
    workspace: null,
    options: redactOptions(options),
    fetchesPages: isCrawl(options),
    async run(job) {
      // A crawl already uses a second thread to parse its pages.
      const usesOneThread = isCrawl(options) || flags.concurrency !== undefined;
      const [sites = [], ...others] = usesOneThread ? [job.sites] : splitIntoShards(job.sites);
      const shard = { flags, options, shardCount: others.length + 1 };
      await Promise.all([
        ...others.map((otherSites) => runShardThread({ ...shard, sites: otherSites }, job)),
        mapSites(shard, { ...job, sites }),
      ]);
    },
  };
}
