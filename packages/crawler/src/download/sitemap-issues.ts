import type { FetchError } from '@mapmill/http';
import { formatCount } from '@mapmill/text';
import { isNotFoundStatus, type Issue } from '../model/issue.ts';
import type { SitemapRecord } from '../model/sitemap-record.ts';
import type { BodyError } from '../parsers/body/body-text.ts';

/** The issue for a request that failed. There is none if the map was stopped. */
export function getRequestIssue(record: SitemapRecord, error: FetchError): Issue | undefined {
  const { url, format } = record;
  if (error.kind === 'closed') return undefined;
  if (error.kind === 'disallowed') {
    const message = `The sitemap ${url} was not fetched: ${error.message}.`;
    return { code: 'sitemap_disallowed', url, message };
  }
  return (format ? createPartialIssue : createFailedIssue)(record, error.message);
}

/** The issue for a response that contains no sitemap. */
export function createUnrecognizedIssue(
  record: SitemapRecord,
  error: BodyError | undefined,
): Issue {
  const { url, status, bytes } = record;
  if (isNotFoundStatus(status)) {
    const message = `The sitemap ${url} does not exist (HTTP ${status}).`;
    return { code: 'sitemap_not_found', url, message };
  }
  if ((status ?? 0) >= 300) return createFailedIssue(record, `it responded with HTTP ${status}`);
  if (error?.kind === 'too_large') return createTruncatedIssue(record, error, undefined);
  if (error) return createFailedIssue(record, error.cause);
  const cause =
    bytes === 0
      ? 'its body is empty'
      : 'it has other content, such as an error page or a bot check';
  const message = `${url} is not a sitemap, a list of URLs or a feed: ${cause}.`;
  return { code: 'sitemap_unrecognized', url, message, truncates: 'error' };
}

/** The issue for a sitemap of which only the start was read. */
export function createTruncatedIssue(
  record: SitemapRecord,
  error: BodyError | undefined,
  exceededLimit: string | undefined,
): Issue {
  const sizeLimit =
    error?.kind === 'too_large' ? `${error.cause}; raise maxSitemapBytes to read more` : undefined;
  const limit = exceededLimit ?? sizeLimit;
  if (!limit) return createPartialIssue(record, error?.cause ?? 'it ends before its closing tag');
  return { ...createPartialIssue(record, limit), code: 'sitemap_too_large', truncates: 'bytes' };
}

/** The issue for a sitemap that continues to its end after a malformed section. */
export function createMalformedIssue({ url }: SitemapRecord, count: number): Issue {
  const message = `The sitemap ${url} is malformed, and ${formatCount(count, 'entry', 'entries')} could not be read.`;
  return { code: 'entries_lost', url, count, message, truncates: 'error' };
}

function createPartialIssue({ url, entryCount }: SitemapRecord, cause: string): Issue {
  const message = `The sitemap ${url} was read only in part (${formatCount(entryCount, 'entry', 'entries')}): ${cause}.`;
  return { code: 'sitemap_cut_off', url, message, truncates: 'error' };
}

function createFailedIssue({ url }: SitemapRecord, cause: string): Issue {
  const message = `The sitemap ${url} could not be read: ${cause}.`;
  return { code: 'sitemap_failed', url, message, truncates: 'error' };
}
