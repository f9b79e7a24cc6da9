import type { FetchError } from '@mapmill/http';
import { formatCount } from '@mapmill/text';
import { isNotFoundStatus, type Issue } from '../model/issue.ts';
import type { BodyError } from '../parsers/body/body-text.ts';
import type { PageContent } from '../parsers/html/parse-page.ts';

const BLOCKING_STATUSES = new Set([401, 402, 403, 406, 429, 451, 999]);

/** The issue for a page request that got no response. There is none if the map was stopped. */
export function getRequestIssue({ href: url }: URL, error: FetchError): Issue | undefined {
  if (error.kind === 'closed') return undefined;
  if (error.kind !== 'disallowed') return createFailedIssue(url, error.message);
  const message = `The page ${url} was not fetched: ${error.message}.`;
  return { code: 'robots_disallowed', url, message };
}

/** The issue for a response that is not the complete page. */
export function getResponseIssue(
  url: string,
  status: number,
  content: PageContent | undefined,
  error: BodyError | undefined,
): Issue | undefined {
  // A 202 response to a GET, without links, is almost always a bot check.
  const isChallenge = content?.isChallenge || (status === 202 && content?.isBare);
  if (isChallenge || BLOCKING_STATUSES.has(status)) {
    const response = isChallenge ? `a bot check (HTTP ${status})` : `HTTP ${status}`;
    const message = `The page ${url} responded with ${response}, so its links are missing. Try another userAgent, headers or proxy.`;
    return { code: 'page_blocked', url, message, truncates: 'error' };
  }
  if (isNotFoundStatus(status)) {
    const message = `The page ${url} does not exist (HTTP ${status}).`;
    return { code: 'page_not_found', url, message };
  }
  if (status >= 300) return createFailedIssue(url, `it responded with HTTP ${status}`);
  if (content?.exceededLimit) return createOversizedIssue(url, content.exceededLimit);
  if (!error || (error.kind === 'network' && error.error.kind === 'closed')) return undefined;
  return (error.kind === 'too_large' ? createOversizedIssue : createFailedIssue)(url, error.cause);
}

/** The issue for links whose bytes are invalid in their page's encoding. */
export function getUndecodableLinksIssue(count: number, url: string): Issue | undefined {
  if (count === 0) return undefined;
  const message = `Dropped ${formatCount(count, 'link')} with bytes that are invalid in the page's encoding, first on ${url}.`;
  return { code: 'links_undecodable', url, count, message };
}

export function createOversizedIssue(url: string, cause: string): Issue {
  const message = `Only the start of the page ${url} was read: ${cause}.`;
  return { code: 'page_too_large', url, message, truncates: 'bytes' };
}

export function createOffSiteIssue(seed: URL, target: URL): Issue {
  // The query of a sign-in URL contains tokens.
  const url = target.origin + target.pathname;
  const message = `${seed.href} redirects to another site, ${url}, whose links were not used. The map stays on ${seed.host}.`;
  return { code: 'page_redirected_off_site', url, message };
}

function createFailedIssue(url: string, cause: string): Issue {
  const message = `The page ${url} could not be read completely, so its links may be missing: ${cause}.`;
  return { code: 'page_failed', url, message, truncates: 'error' };
}
