import { formatCount } from '@mapmill/text';
import {
  classifyLink,
  getPageKey,
  isHomePage,
  isSameSite,
  isUsuallyOmitted,
  type Scope,
} from '@mapmill/urls';
import { ExampleCounter } from '../model/example-counter.ts';
import type { Issue } from '../model/issue.ts';
import { normalizeUrl } from '../model/queued-link.ts';
import { Seen, type SeenSet } from '../state/seen-set.ts';
import type { SeedPage } from './seed-page.ts';

/** A list is incomplete if it lacks at least `count`, and more than `share`, of the seed's links. */
const MIN_MISSING = { count: 3, share: 1 / 4 };
const MAX_COMPARED_LINKS = 10_000;

/** The result of comparing the seed page's links with the declared pages. */
export interface LinkComparison {
  comparedCount: number;
  missing: ExampleCounter;
  isIncomplete: boolean;
}

/** Compares the seed page's links with the pages that sitemaps and inventories have declared so far. */
export function compareSeedLinks(
  page: SeedPage,
  scope: Scope,
  seen: SeenSet,
  isIgnored: (url: URL) => boolean = () => false,
): LinkComparison {
  const keys = new Set([getPageKey(page.url.href)]);
  const missing = new ExampleCounter();
  for (const { loc, nofollow, isCrawlOnly } of page.links.slice(0, MAX_COMPARED_LINKS)) {
    const url = scope.resolveAlias(new URL(loc));
    if (nofollow || isCrawlOnly || !isSameSite(url, page.url) || classifyLink(url) !== 'page')
      continue;
    if ((isHomePage(url) && !url.hash) || isUsuallyOmitted(url) || isIgnored(url)) continue;
    const href = normalizeUrl(url);
    const key = getPageKey(href);
    if (keys.has(key)) continue;
    keys.add(key);
    if (!seen.has(href, Seen.DECLARED)) missing.add(href);
  }
  const comparedCount = keys.size - 1;
  const isIncomplete =
    missing.count >= MIN_MISSING.count && missing.count > comparedCount * MIN_MISSING.share;
  return { comparedCount, missing, isIncomplete };
}

export function createIncompleteIssue(
  source: 'sitemap' | 'inventory',
  { comparedCount, missing }: LinkComparison,
): Issue {
  const { count, examples, suchAs } = missing;
  const message = `The ${source} is incomplete: it lacks ${count} of the ${formatCount(comparedCount, 'page')} that the seed page links to, ${suchAs}.`;
  return { code: `${source}_incomplete`, message, count, examples };
}
