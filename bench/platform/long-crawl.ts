import { strictEqual } from 'node:assert';
import { formatCount, formatDuration } from '@mapmill/text';
import { waitUntil } from '../../test/support/server.ts';
import { WIKI } from '../site/site-shape.ts';
import { readPeakMegabytes } from '../timing/measure-process.ts';
import { measureElapsedMs, withSite, type Scenario } from './measure.ts';

/**
 * Measures a crawl of a wiki with `pageCount` pages. A checkpoint write runs concurrently with the
 * downloads, so the share of time with a write in progress is an upper bound on its delay.
 */
export function createLongCrawlScenario(pageCount: number): Scenario {
  return ({ client, getWorkerLog }) =>
    withSite({ ...WIKI, articles: pageCount - 1 }, async (url) => {
      const config = { followLinks: 'always', maxPages: pageCount } as const;
      const { id } = await client.map({ url, config });
      const runMs = await measureElapsedMs(() => client.runs.wait(id, { links: false }));
      const { outcome, result_data: result } = await client.runs.get(id, { links: false });
      strictEqual(outcome, 'ok');
      strictEqual(result?.total, pageCount);

      const [line] = await waitUntil(() => /^.*"checkpointMs".*\}$/m.exec(getWorkerLog()));
      const { pid, checkpointMs } = JSON.parse(line) as { pid: number; checkpointMs: number };
      const checkpointShare = checkpointMs / runMs;
      return {
        [`A crawl of ${formatCount(pageCount, 'page')}: duration; worker's peak RSS; time in checkpoint writes`]: `${formatDuration(runMs)}; ${readPeakMegabytes(pid)?.toFixed(0)} MB; ${(checkpointShare * 100).toFixed(1)}%`,
      };
    });
}
