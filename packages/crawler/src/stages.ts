import { compareSeedLinks, createIncompleteIssue } from './discovery/completeness.ts';
import type { SeedPage } from './discovery/seed-page.ts';
import { getDeclaredSitemaps } from './discovery/sitemap-candidates.ts';
import { planSitemaps } from './discovery/sitemap-plan.ts';
import { findSubdomains, getSubdomainIssues } from './discovery/subdomains.ts';
import { getUndecodableLinksIssue } from './download/page-issues.ts';
import type { RobotsFile } from './download/robots-file.ts';
import type { CrawlContext } from './handlers/crawl-context.ts';
import { DeferredEntries } from './handlers/deferred-entries.ts';
import { InventoryHandler } from './handlers/inventory-handler.ts';
import type { PageCrawl } from './handlers/page-crawl.ts';
import { SitemapHandler } from './handlers/sitemap-handler.ts';
import { Entry } from './model/entry.ts';
import { splitIntoBatches, type EntryBatch } from './model/entry-batch.ts';
import type { Issue } from './model/issue.ts';
import { usesPageLinks, usesSitemaps } from './model/map-job.ts';
import { createSitemapRecord, toSitemapDetail } from './model/sitemap-record.ts';
import {
  getVersionInventories,
  isExhaustive,
  isNavigationPage,
} from './parsers/inventory/inventory.ts';
import { Seen } from './state/seen-set.ts';

/** Yielded by a stage to have the request queue processed until it is empty. */
export const PROCESS_QUEUE = Symbol('PROCESS_QUEUE');

type Stage<Result = void> = AsyncGenerator<EntryBatch | typeof PROCESS_QUEUE, Result>;

/** What the sitemaps and inventories amount to. */
interface Verdict {
  /** Whether they are taken to list every page. */
  coversSite: boolean;
  /** Why not, if they list some pages. It is a warning unless links are followed. */
  issue?: Issue | undefined;
}

/** A map's sources, in the order in which their entries are listed. Each stage enqueues requests. */
export async function* runStages(context: CrawlContext, crawl: PageCrawl | undefined): Stage {
  const { job, site, summary, output } = context;
  const verdict = yield* readDeclaredPages(context);
  const needsSeed = usesPageLinks(job) && output.remainingCount > 0;
  const seed = needsSeed || crawl ? await site.page.final : site.page.timely;
  if (seed)
    summary.setSeedPage(
      site.scope.contains(seed.landing.url) ? seed.landing.url : site.seed,
      seed.status,
    );
  if (!site.page.timely && usesPageLinks(job) && (!seed || seed.content))
    summary.addIssue(createSlowSeedIssue(context));
  if (seed && needsSeed) reportSeedPage(context, seed);

  const isFollowed = needsSeed && (job.options.followLinks === 'always' || !verdict.coversSite);
  const follower = isFollowed ? crawl?.follower : undefined;
  if (verdict.issue) {
    const remedy = follower ? 'Links were followed' : 'Set followLinks';
    const message = `${verdict.issue.message} ${remedy} to find the rest.`;
    summary.addIssue({
      ...verdict.issue,
      message,
      makesIncomplete: !follower,
      isNote: Boolean(follower),
    });
  }
  if (seed && needsSeed && !follower) {
    for (const { loc, nofollow } of crawl ? seed.links : []) {
      if (nofollow || seed.content?.nofollow) context.seen.add(loc, Seen.NOFOLLOW);
    }
    yield* splitIntoBatches(
      seed.links.filter(({ isCrawlOnly }) => !isCrawlOnly),
      { source: 'page', base: seed.url },
    );
  }
  if (!crawl || !seed) return;

  yield* crawl.pages.start(seed, follower);
  crawl.pages.fillQueue();
  yield PROCESS_QUEUE;
  if (follower && output.remainingCount > 0) yield* follower.listRemaining();
  await output.endSources();
  crawl.pages.fillQueue();
  yield PROCESS_QUEUE;
  follower?.finish(seed);
  crawl.pages.finish();
}

async function* readDeclaredPages(context: CrawlContext): Stage<Verdict> {
  const { job, site, summary, output, downloader } = context;
  if (!usesSitemaps(job)) {
    const declared = getDeclaredSitemaps(site.robots.timely);
    for (const sitemap of declared)
      summary.addSitemap(toSitemapDetail(sitemap, createSitemapRecord(sitemap.href)));
    // A sitemap that is declared and not read is assumed to have pages.
    return { coversSite: declared.length > 0 };
  }

  const deferred = new DeferredEntries(context);
  const sitemaps = new SitemapHandler(context, deferred);
  if (job.onlySitemap) {
    sitemaps.enqueue([{ href: job.onlySitemap.href, parent: null, isDeclared: true }]);
    yield PROCESS_QUEUE;
  } else {
    yield* readSiteSitemaps(context, sitemaps);
    downloader.dropPendingResponses();
    yield* readSubdomainSitemaps(context, sitemaps);
  }
  yield* deferred.takeAlternates();
  const isDone = job.onlySitemap !== undefined || output.remainingCount === 0;
  const verdict = isDone
    ? { coversSite: true }
    : yield* verifySitemaps(context, sitemaps, await site.page.final);
  yield* deferred.takeFeedItems();
  sitemaps.finish();
  return sitemaps.hasUnreadEntries ? { ...verdict, coversSite: false } : verdict;
}

async function* readSiteSitemaps(
  { site, downloader, output, summary }: CrawlContext,
  sitemaps: SitemapHandler,
): Stage {
  async function* readPlan(robots: RobotsFile | undefined, page: SeedPage | undefined): Stage {
    const { primary, getFallback } = await planSitemaps(site, downloader, robots, page);
    sitemaps.enqueue(primary);
    // If nothing is declared, the fallback is certain to be needed, and shares the round trip.
    if (primary.some(({ isDeclared }) => isDeclared)) yield PROCESS_QUEUE;
    if (!sitemaps.hasDeclaredSitemap) sitemaps.enqueue(getFallback());
    yield PROCESS_QUEUE;
  }

  let robots = site.robots.timely;
  const page = site.page.timely;
  yield* readPlan(robots, page);
  // A slow response, or the rendered page, may name further sitemaps.
  if (output.remainingCount > 0) {
    const [finalRobots, finalPage] = await Promise.all([site.robots.final, site.page.final]);
    if (finalRobots !== robots || finalPage !== page) yield* readPlan(finalRobots, finalPage);
    robots = finalRobots;
  }
  summary.addIssue(robots?.issue);
  if (robots?.error?.kind === 'closed') summary.markInterrupted();
}

async function* readSubdomainSitemaps(context: CrawlContext, sitemaps: SitemapHandler): Stage {
  const { job, site, downloader, output, summary } = context;
  if (!job.options.includeSubdomains || site.isOnlyDirectory || output.remainingCount === 0) return;
  const subdomains = await findSubdomains(downloader, site.scope, await site.page.final);
  if (subdomains.length === 0) return;
  for (const { host } of subdomains) summary.searchedSubdomains.add(host);
  const outcomes = sitemaps.subdomainOutcomes;
  sitemaps.enqueue(
    subdomains.flatMap(({ declared, fallback }) => (declared.length > 0 ? declared : fallback)),
  );
  yield PROCESS_QUEUE;
  sitemaps.enqueue(
    subdomains.flatMap(({ host, fallback }) => (outcomes.has(host) ? [] : fallback)),
  );
  yield PROCESS_QUEUE;
  if (downloader.signal.aborted && output.remainingCount > 0) summary.markInterrupted();
  if (downloader.signal.aborted || output.remainingCount === 0) return;
  for (const { host, fallback } of subdomains)
    outcomes.getOrInsert(host, fallback.length > 0 ? 'no_sitemap' : 'unreachable');
  summary.addIssues(getSubdomainIssues(outcomes));
}

/** Compares the sitemaps with the seed page, and reads the site's inventories if they fall short. */
async function* verifySitemaps(
  context: CrawlContext,
  sitemaps: SitemapHandler,
  seed: SeedPage,
): Stage<Verdict> {
  const { job, site, seen, output } = context;
  const detected = seed.content?.inventories ?? [];
  const compare = () =>
    compareSeedLinks(seed, site.scope, seen, (url) =>
      detected.some((source) => isNavigationPage(source, url)),
    );
  let verdict: Verdict = { coversSite: false };
  if (sitemaps.hasSitemap) {
    const comparison = compare();
    verdict = comparison.isIncomplete
      ? { coversSite: false, issue: createIncompleteIssue('sitemap', comparison) }
      : { coversSite: true };
    // A manual whose sitemap has only its version roots may link to too few pages to be flagged.
    const { missing, comparedCount } = comparison;
    const { sampleUrls } = sitemaps;
    const hasOnlyRoots = detected.some(
      (source) => getVersionInventories(source, sampleUrls).length + 1 >= sampleUrls.length,
    );
    const hasLinkedPage = missing.count === 0 || missing.count < comparedCount;
    const canCover = detected.some(({ software }) => isExhaustive(software));
    if (verdict.coversSite && (!canCover || (hasLinkedPage && !hasOnlyRoots))) return verdict;
  }
  if (detected.length === 0 || job.options.sitemapMode === 'only') return verdict;

  const inventories = new InventoryHandler(context);
  inventories.enqueue(
    detected.flatMap((source) => [source, ...getVersionInventories(source, sitemaps.sampleUrls)]),
  );
  yield PROCESS_QUEUE;
  inventories.finish();
  if (!inventories.hasEntries || output.remainingCount === 0) return verdict;
  yield { source: 'inventory', entries: [new Entry(seed.url.href)], base: seed.url };
  if (!inventories.isComplete)
    return { coversSite: false, issue: verdict.issue ?? PARTIAL_INVENTORY };
  const comparison = compare();
  if (!comparison.isIncomplete) return { coversSite: true };
  return { coversSite: false, issue: createIncompleteIssue('inventory', comparison) };
}

const PARTIAL_INVENTORY: Issue = {
  code: 'inventory_incomplete',
  message:
    'The list is based on an inventory that may omit pages, or that could not be read completely.',
};

function reportSeedPage({ summary }: CrawlContext, seed: SeedPage): void {
  const { content, wasInterrupted, wasRendered, issue } = seed;
  const url = seed.url.href;
  if (wasInterrupted) summary.markInterrupted();
  summary.addIssues([issue, getUndecodableLinksIssue(content?.undecodableLinks ?? 0, url)]);
  if (wasRendered)
    summary.addIssue({
      code: 'browser_used',
      url,
      message: 'The page was rendered in a browser.',
      isNote: true,
    });
  summary.isSeedUnrendered = content?.isShell === true;
  if (content) summary.addCoverage('page');
}

function createSlowSeedIssue({ job, site }: CrawlContext): Issue {
  const url = site.seed.href;
  const { search, language } = job.options;
  const message = `The page ${url} responded after the sitemaps had been read, so its link titles and languages were not applied to their entries.`;
  return { code: 'seed_page_slow', url, message, makesIncomplete: Boolean(search ?? language) };
}
