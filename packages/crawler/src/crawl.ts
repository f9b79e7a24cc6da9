import { isCrawl, type Link } from '@mapmill/contracts';
import { resolveSite, type Site } from './discovery/resolve-site.ts';
import type { Downloader } from './download/downloader.ts';
import { RobotsPolicy } from './download/robots-policy.ts';
import type { CrawlContext } from './handlers/crawl-context.ts';
import type { EntryBatch } from './model/entry-batch.ts';
import { usesPageLinks, type MapJob } from './model/map-job.ts';
import { compilePatterns, createPathFilters } from './model/path-filters.ts';
import { LinkFilter, type FilterRules } from './output/link-filter.ts';
import { LinkRanker } from './output/link-ranker.ts';
import { Output } from './output/output.ts';
import { SitemapEvidence } from './output/sitemap-evidence.ts';
import type { Summary } from './output/summary.ts';
import { PROCESS_QUEUE, runStages } from './stages.ts';
import { RequestQueue } from './state/request-queue.ts';
import { SeenSet } from './state/seen-set.ts';

const MAX_HINTS = 10_000;

export interface CrawlOptions {
  job: MapJob;
  summary: Summary;
  /** Opens a downloader for an origin of the site, and closes the previous one. */
  openDownloader: (seed: URL) => Downloader;
  cutoff: AbortSignal;
}

/** Runs one map, and yields its links in non-empty arrays. */
export async function* crawl({
  job,
  summary,
  openDownloader,
  cutoff,
}: CrawlOptions): AsyncGenerator<Link[], void> {
  const { options } = job;
  const patterns = await compilePatterns(options);
  // A default map never loads the code for pages.
  const crawlModule = isCrawl(options) ? import('./handlers/page-crawl.ts') : undefined;
  const { site, downloader } = await resolveSite(job, openDownloader);
  const { scope, directory, isOnlyDirectory } = site;
  const { policy, network } = downloader;
  summary.setSeedPage(site.seed, null);
  summary.addIssues(site.issues);

  using queue = new RequestQueue(network.budget, network.clock);
  const seen = new SeenSet();
  const paths = createPathFilters(patterns, isOnlyDirectory ? directory : undefined);
  const googlebotPolicy = options.checkPages ? createGooglebotPolicy(site, downloader) : undefined;
  const sitemapEvidence =
    googlebotPolicy && new SitemapEvidence((url) => googlebotPolicy.isDisallowed(url));
  const policies = [policy, googlebotPolicy].filter((each) => each !== undefined);
  const context: CrawlContext = {
    job,
    site,
    downloader,
    queue,
    seen,
    summary,
    sitemapEvidence,
    cutoff,
    get output() {
      return output;
    },
  };
  const pageCrawl = (await crawlModule)?.createPageCrawl(context, paths.canFetch);
  const filter = new LinkFilter({
    options,
    scope,
    seen,
    evidence: sitemapEvidence,
    canListPath: paths.canList,
    isAllowed: policy?.allows,
    hints: await getSeedHints(job, site),
    onQueryRemoved: pageCrawl?.checks?.setFallbackUrl,
  });
  const ranker = new LinkRanker(options, isOnlyDirectory ? '' : directory, summary);
  const output: Output = new Output(job, filter, ranker, pageCrawl?.checks);

  async function* emit(batch: EntryBatch): AsyncGenerator<Link[], void> {
    if (policies.length > 0) await loadRobotsRules(batch, site, policies);
    if (batch.source !== 'page') pageCrawl?.follower?.addRoots(batch);
    for await (const links of output.add(batch)) {
      // The connections are closed first, however long the caller takes over the last links.
      if (output.remainingCount === 0 && !output.needsChecks) downloader.close();
      yield links;
    }
  }

  for await (const step of runStages(context, pageCrawl)) {
    if (step !== PROCESS_QUEUE) yield* emit(step);
    else
      for (let batches; (batches = queue.dequeue());) {
        for await (const batch of batches) yield* emit(batch);
      }
  }
  yield* output.finish(cutoff);
  filter.report(summary);
  if (googlebotPolicy) await googlebotPolicy.load(site.seed);
  if (sitemapEvidence) summary.addEvidence(sitemapEvidence.toEvidence(summary.sitemapUrls));
  summary.addIssues(policy?.getIssues() ?? []);
  if (policy?.wasInterrupted) summary.markInterrupted();
}

/** The titles and languages that the seed page gives to other pages. */
async function getSeedHints(job: MapJob, { page }: Site): Promise<FilterRules['hints']> {
  const { search, language } = job.options;
  // Only a search waits for the browser.
  const seed = search && page.timely ? await page.final : page.timely;
  if (!seed) return [];
  const declared = [...(seed.content?.languages ?? [])];
  if (language && seed.content?.lang) declared.push([seed.url.href, seed.content.lang]);
  const languages = declared.map(([loc, lang]) => ({ loc, lang, title: undefined }));
  return [...(usesPageLinks(job) ? seed.links.slice(0, MAX_HINTS) : []), ...languages];
}

/** Googlebot's rules, which decide indexability. A robots.txt that cannot be read has none. */
function createGooglebotPolicy({ seed }: Site, downloader: Downloader): RobotsPolicy {
  return new RobotsPolicy('Googlebot', seed, async (url) => ({
    ...(await downloader.getRobotsFile(url)),
    isUnreachable: false,
  }));
}

/** Loads the robots.txt of each host in `batch`, so that the filter can apply it synchronously. */
async function loadRobotsRules(
  { entries, base }: EntryBatch,
  { scope }: Site,
  policies: RobotsPolicy[],
): Promise<void> {
  const urlsByHost = new Map<string, URL>();
  let previousRoot: string | undefined;
  for (const { loc, fallbacks = [] } of entries) {
    if (previousRoot && loc.startsWith(previousRoot)) continue;
    for (const href of [loc, ...fallbacks]) {
      const url = scope.parseEntry(href, base);
      if (!url || !scope.contains(url)) continue;
      previousRoot = `${url.origin}/`;
      urlsByHost.getOrInsert(url.host, url);
    }
  }
  await Promise.all(
    urlsByHost.values().flatMap((url) => policies.map((policy) => policy.load(url))),
  );
}
