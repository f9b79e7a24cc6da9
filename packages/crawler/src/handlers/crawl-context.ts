import type { Site } from '../discovery/resolve-site.ts';
import type { Downloader } from '../download/downloader.ts';
import type { MapJob } from '../model/map-job.ts';
import type { Output } from '../output/output.ts';
import type { SitemapEvidence } from '../output/sitemap-evidence.ts';
import type { Summary } from '../output/summary.ts';
import type { RequestQueue } from '../state/request-queue.ts';
import type { SeenSet } from '../state/seen-set.ts';

/** What the handlers of one map share. */
export interface CrawlContext {
  job: MapJob;
  site: Site;
  /** Once it is closed, handlers list what has already arrived. */
  downloader: Downloader;
  queue: RequestQueue;
  seen: SeenSet;
  summary: Summary;
  /** Set under `checkPages`. */
  sitemapEvidence: SitemapEvidence | undefined;
  readonly output: Pick<Output, 'remainingCount' | 'needsChecks' | 'endSources'>;
  /** Aborted shortly after the map is stopped. Handlers then discard what they have buffered. */
  cutoff: AbortSignal;
}
