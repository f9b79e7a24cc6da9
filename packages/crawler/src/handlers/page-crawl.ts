import type { Link } from '@mapmill/contracts';
import { canFollowLinks } from '../model/map-job.ts';
import type { PathFilter } from '../model/path-filters.ts';
import { CheckQueue } from '../output/check-queue.ts';
import { PageStore } from '../state/page-store.ts';
import { Seen } from '../state/seen-set.ts';
import type { CrawlContext } from './crawl-context.ts';
import { FetchRules } from './fetch-rules.ts';
import { LinkFollower } from './link-follower.ts';
import { PageHandler } from './page-handler.ts';

/** The parts of a map that exist only under `followLinks` or `checkPages`. */
export interface PageCrawl {
  pages: PageHandler;
  follower: LinkFollower | undefined;
  checks: CheckQueue | undefined;
}

export function createPageCrawl(
  context: CrawlContext,
  canFetchPath: PathFilter | undefined,
): PageCrawl {
  const { job, site, downloader, seen } = context;
  const store = new PageStore(job.options.maxPages);
  const rules = new FetchRules(downloader, site.scope, canFetchPath);
  const canCheck = ({ url, source }: Link): boolean => {
    const isOnlyNofollow = (seen.get(url) & (Seen.NOFOLLOW | Seen.QUEUED)) === Seen.NOFOLLOW;
    if (source === 'page' && isOnlyNofollow) return false;
    return rules.canFetch(new URL(url), source === 'sitemap' || source === 'inventory');
  };
  const checks = job.options.checkPages ? new CheckQueue(store, canCheck) : undefined;
  const follower = canFollowLinks(job) ? new LinkFollower(context, store, rules) : undefined;
  return { pages: new PageHandler(context, store, rules, checks), follower, checks };
}
