import type { Scope } from '@mapmill/urls';
import type { Downloader } from '../download/downloader.ts';
import { createOffSiteIssue } from '../download/page-issues.ts';
import { getRenderStep } from '../download/render-step.ts';
import type { Issue } from '../model/issue.ts';
import type { RenderIssue } from '../model/page-record.ts';
import type { SeedPage } from './seed-page.ts';

/** Applies the render step to the seed's last response, and adds the links that scripts create. */
export async function renderSeedPage(
  downloader: Downloader,
  page: SeedPage,
  scope: Scope,
): Promise<SeedPage> {
  const served = page.responses.at(-1);
  if (!served || page.isSitemap || page.issue?.code === 'page_redirected_off_site') return page;
  const result = await getRenderStep(downloader).apply(served, served.url, true);
  const { url, status, content, renderIssue, wasInterrupted, wasRendered = false } = result;
  if (!scope.contains(url)) return { ...page, issue: createOffSiteIssue(page.url, url) };
  const failure = renderIssue && createRenderIssue(url.href, renderIssue);
  if (!wasRendered) {
    if (content === served.content && !failure && !wasInterrupted) return page;
    return { ...page, content, issue: page.issue ?? failure, wasInterrupted };
  }

  // After a client-side redirect, the served page is a redirect and the target has the content.
  const source = served.content && { ...served.content, links: [], redirect: url };
  const redirects = url === served.url ? [] : [{ ...served, content: source }];
  const target = redirects.length > 0 ? { ...result, redirects: [] } : result;
  return {
    ...page,
    url,
    status,
    content,
    wasRendered,
    wasInterrupted,
    links: [...(content?.links ?? []), ...page.links],
    sitemaps: [...page.sitemaps, ...(content?.sitemaps ?? [])],
    feeds: [...page.feeds, ...(content?.feeds ?? [])],
    responses: [...page.responses.slice(0, -1), ...redirects, target],
    issue: result.issue ?? failure,
  };
}

function createRenderIssue(url: string, { kind, cause }: RenderIssue): Issue {
  if (kind === 'unavailable') {
    const message = `The page ${url} needs JavaScript to show its links, and no browser could render it. ${cause}.`;
    return { code: 'browser_unavailable', url, message };
  }
  if (kind === 'unexpanded') {
    const message = `The page ${url} may have more links: ${cause}.`;
    return { code: 'pages_not_expanded', url, message, makesIncomplete: true };
  }
  const message = `The browser could not render all of ${url}, so its links may be missing: ${cause}.`;
  return { code: 'browser_failed', url, message, truncates: 'error' };
}
