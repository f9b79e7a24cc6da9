import type { Link } from '@mapmill/contracts';
import { getPageKey } from '@mapmill/urls';

/** A reason why search engines do not index a URL. */
export type IndexingObstacle = 'error' | 'redirect' | 'noindex' | 'canonical';

/**
 * Returns what prevents `link.url` from being indexed. A response that is unchecked or blocked is no
 * obstacle.
 */
export function findIndexingObstacles(link: Link): IndexingObstacle[] {
  const { status_code: status, final_status_code: finalStatus, redirects_to: target } = link;
  if (link.blocked) return target ? ['redirect'] : [];
  if (link.soft_404) return ['error'];
  if (status === undefined ? link.error !== undefined : status >= 400) return ['error'];
  // A final status of 3xx is that of a redirect loop.
  if (finalStatus !== undefined && finalStatus >= 300) return ['error'];
  if ((status ?? 200) >= 300 || target) return ['redirect'];
  return (['noindex', 'canonical'] as const).filter((field) => link[field]);
}

/**
 * Returns the URL under which the page is indexable, or undefined. A map lists one URL for each
 * page key, so a link to /docs that redirects to /docs/ is the only record of that page.
 */
export function getIndexableUrl(link: Link): string | undefined {
  const [obstacle] = findIndexingObstacles(link);
  if (!obstacle) return link.url;
  const {
    redirects_to: target,
    final_status_code: status_code,
    noindex,
    canonical,
    blocked,
  } = link;
  if (obstacle !== 'redirect' || !target || !isRedirectToVariant(link)) return undefined;
  return getIndexableUrl({
    url: target,
    source: link.source,
    status_code,
    noindex,
    canonical,
    blocked,
  });
}

/** Whether the link redirects to a variant of its own URL, such as one with a trailing slash. */
function isRedirectToVariant({ url, redirects_to: target }: Link): boolean {
  return target !== undefined && getPageKey(target) === getPageKey(url);
}
