import { getPageKey, type Scope } from '@mapmill/urls';
import type { SeedPage } from '../discovery/seed-page.ts';
import type { Issue } from '../model/issue.ts';
import { normalizeUrl } from '../model/queued-link.ts';

/** What prevents a crawl from starting at the seed page, although that page could be read. */
export function* getSeedIssues(seed: SeedPage, scope: Scope): Generator<Issue, void> {
  const { content, issue, links, isSitemap, wasRendered } = seed;
  const url = seed.url.href;
  if (content?.nofollow) {
    const message = `The page ${url} is marked nofollow, so its links were listed and not followed.`;
    yield { code: 'pages_nofollow', url, message, makesIncomplete: true };
  }
  if ((content?.isShell || content?.hasScriptedMenu) && !wasRendered) {
    const message = `The page ${url} may need JavaScript to show its links, and was not rendered.`;
    yield { code: 'pages_need_browser', url, message, makesIncomplete: true };
  }
  const hasInternalLink = links.some(({ loc }) => {
    const target = scope.resolveAlias(new URL(loc));
    return scope.contains(target) && getPageKey(normalizeUrl(target)) !== getPageKey(url);
  });
  if (!hasInternalLink && !issue && !isSitemap) {
    const message = `The page ${url} has no link to another page of the site.`;
    yield { code: 'seed_without_links', url, message, isNote: true };
  }
}
