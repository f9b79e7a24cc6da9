import { createRequire } from 'node:module';
import { SHARED_SETTINGS, readSettings } from '@mapmill/contracts/settings';
import pLimit from 'p-limit';
import { installSitemapper } from '../map/tools.ts';
import { pageCount, type SiteShape } from '../site/site-shape.ts';
import {
  measureMedianTimes,
  formatMs,
  countOccurrences,
  withSites,
  type Candidate,
  type Measurements,
  type Scenario,
} from './measure.ts';
import { fetchBytes, type Platform } from './platform.ts';

const SITES = 2000;
const SMALL_SITE: SiteShape = { documents: 1, entriesEach: 50, latencyMs: 30 };

type Sitemapper = new () => { fetch(url: string): Promise<{ sites: string[] }> };

/** A batch of small sites, against the library and sitemapper at the same concurrency, and its export. */
export const batch: Scenario = (platform, library) =>
  withSites('many-sites-process.ts', { shape: SMALL_SITE, count: SITES }, async (urls) => {
    const { client } = platform;
    const { workspaceConcurrency } = readSettings(SHARED_SETTINGS, {});
    const Peer = loadSitemapper();
    let batchId = '';

    const createLoop =
      (count: (url: string) => Promise<number>): Candidate =>
      async () => {
        const counts = await pLimit(workspaceConcurrency).map(urls, count);
        return () => counts.filter((links) => links === pageCount(SMALL_SITE)).length;
      };
    const times = await measureMedianTimes(
      {
        async server() {
          const { id, run_ids } = await client.batches.create({ urls });
          batchId = id;
          // Runs start in order, and `runs.wait` returns immediately, whereas `batches.wait` polls every second.
          await client.runs.wait(run_ids.at(-1) ?? '', { links: false });
          const { outcomes } = await client.batches.wait(id);
          return () => outcomes.ok;
        },
        library: createLoop(async (url) => (await library.map(url)).total),
        // It does not read robots.txt or the home page, so it receives the sitemap index URL.
        sitemapper: createLoop(
          async (url) => (await new Peer().fetch(`${url}/sitemap.xml`)).sites.length,
        ),
      },
      { rounds: 3, expected: SITES },
    );

    const formatRate = (elapsedMs: number): string =>
      `${((SITES * 1000) / elapsedMs).toFixed(0)} sites/s`;
    const ratio = (times.library / times.server).toFixed(2);
    return {
      'Batch of 2,000 small sites': `${formatRate(times.server)}, ${ratio}x the library`,
      [`The library alone, concurrency ${workspaceConcurrency}`]: formatRate(times.library),
      [`sitemapper, concurrency ${workspaceConcurrency}`]: formatRate(times.sitemapper),
      ...(await measureExports(platform, batchId)),
    };
  });

async function measureExports(platform: Platform, batchId: string): Promise<Measurements> {
  const download =
    (format: string): Candidate =>
    async () => {
      const bytes = await fetchBytes(
        platform,
        `/api/v1/batches/${batchId}/export?format=${format}`,
      );
      return () => countOccurrences(bytes, 'sitemap');
    };
  const { csv, ndjson } = await measureMedianTimes(
    { csv: download('csv'), ndjson: download('ndjson') },
    { rounds: 3, expected: SITES * pageCount(SMALL_SITE) },
  );
  return {
    "That batch's 100,000 links, as CSV and NDJSON": `${formatMs(csv)}, ${formatMs(ndjson)}`,
  };
}

function loadSitemapper(): Sitemapper {
  const require = createRequire(`${installSitemapper()}/`);
  return (require('sitemapper') as { default: Sitemapper }).default;
}
