import type { CheckedUrl, Link, UnconfirmedReason } from '@mapmill/contracts';
import { getPageKey, stripFragment } from '@mapmill/urls';
import { isGone } from '../map-metadata.ts';

/** Statuses that depend on the client or the moment, and so say nothing about the page. */
const INCONCLUSIVE_STATUSES = new Set([401, 403, 408, 429, 503]);

/** With fewer checked pages, the failure of all of them does not indicate an outage. */
export const MIN_OUTAGE_PAGES = 3;

/** A row of `CrawlerClient.check`, or a link of a map with `checkPages`. */
export type PageResponse = Omit<CheckedUrl, 'outcome'> & Partial<Pick<CheckedUrl, 'outcome'>>;

/** What a response shows about a page. */
export type Verdict =
  | { kind: 'live'; response: PageResponse }
  | { kind: 'removed'; response: PageResponse; movedTo?: string }
  | { kind: 'unconfirmed'; reason: UnconfirmedReason; response?: PageResponse };

export function classifyResponse(response: PageResponse): Verdict {
  const { outcome, error, soft_404, final_status_code: status = response.status_code } = response;
  const toUnconfirmed = (reason: UnconfirmedReason): Verdict => {
    return { kind: 'unconfirmed', reason, response };
  };
  if (outcome === 'disallowed') return toUnconfirmed('robots_disallowed');
  if (response.blocked) return toUnconfirmed('blocked');
  if (outcome === 'unchecked' || (status === undefined && error === undefined))
    return toUnconfirmed('not_requested');
  if (isGone({ status_code: status, soft_404 })) return { kind: 'removed', response };
  const isRedirectLoop = (response.final_status_code ?? 200) >= 300;
  if ((status ?? 200) >= 400 || isRedirectLoop) return toUnconfirmed('error_status');
  if (error !== undefined) return toUnconfirmed('request_failed');
  const movedTo = getMoveTarget(response);
  return movedTo ? { kind: 'removed', response, movedTo } : { kind: 'live', response };
}

/** The URL at the end of the page's redirects, unless it is a variant of the page's URL. */
export function getMoveTarget(response: PageResponse): string | undefined {
  const { url, redirects_to: target } = response;
  // A server does not see a hash route, and browsers keep it across a redirect.
  return target && getPageKey(stripFragment(target)) !== getPageKey(stripFragment(url))
    ? target
    : undefined;
}

/** The class of a page's status, for comparison. Undefined if the response is inconclusive. */
export function getStatusClass(response: PageResponse): 'ok' | 'redirect' | 'error' | undefined {
  const { blocked, final_status_code: status = response.status_code } = response;
  if (status === undefined || blocked || INCONCLUSIVE_STATUSES.has(status)) return undefined;
  if (status >= 400) return 'error';
  return getMoveTarget(response) ? 'redirect' : 'ok';
}

/** The fields of a link that come from the page's response. Each key is present. */
export function pickResponseFields(response: PageResponse) {
  const { status_code, final_status_code, redirects_to, soft_404, blocked, error } = response;
  const { noindex, fingerprint } = response;
  return {
    status_code,
    final_status_code,
    redirects_to,
    soft_404,
    blocked,
    error,
    noindex,
    fingerprint,
  } satisfies Partial<Link>;
}

/**
 * Whether all `listed` pages fail, so that a 404 or a redirect is no evidence about one page. A
 * redirect is a failure if another page in `listed` or `others` has the same target, such as a
 * login page.
 */
export function isSiteFailing(
  listed: readonly Verdict[],
  others: readonly Verdict[] = [],
): boolean {
  if (listed.length === 0 || listed.some(({ kind }) => kind === 'live')) return false;
  const getTargetPath = (verdict: Verdict): string | undefined =>
    verdict.kind === 'removed' ? verdict.movedTo?.replace(/[?#].*/s, '') : undefined;
  const byTarget = Map.groupBy([...listed, ...others], getTargetPath);
  return !listed.map(getTargetPath).some((path) => path && byTarget.get(path)?.length === 1);
}
