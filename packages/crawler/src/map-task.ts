import type { Link, MapProgress, MapSummary } from '@mapmill/contracts';
import { crawl } from './crawl.ts';
import { Downloader, type Network } from './download/downloader.ts';
import type { RunTask } from './map-run.ts';
import type { MapJob } from './model/map-job.ts';
import { Summary } from './output/summary.ts';

/** The task of a `MapRun` that maps one site. */
export function createMapTask(
  job: MapJob,
  network: Network,
): RunTask<Link, MapSummary, MapProgress> {
  let summary: Summary;
  return {
    timeout: job.options.timeout,
    start({ open, abort, cutoff }) {
      summary = new Summary(job);
      const openDownloader = (seed: URL): Downloader =>
        open(() => new Downloader(job, network, seed, abort));
      return crawl({ job, summary, openDownloader, cutoff });
    },
    getProgress: () => summary.progress,
    finish: (total, stopIssue) => summary.finish(total, stopIssue),
  };
}
