import type { Link } from '@mapmill/contracts';
import type { Translation } from './hreflang.ts';
import type { PackedOutlinks } from './outlinks.ts';

export const MAX_REDIRECTS = 10;

/** The fields that `checkPages` copies from a page to its link. */
export type PageMetadata = Pick<
  Link,
  'content_type' | 'title' | 'description' | 'lang' | 'canonical' | 'noindex' | 'fingerprint'
>;

/**
 * `page`: HTML. `document`: a file such as a PDF. `asset`: an image, script or feed. `failed`: a
 * transient error or a truncated body. `interrupted`: the map was stopped first.
 */
export type PageOutcome =
  | 'page'
  | 'document'
  | 'asset'
  | 'redirect'
  | 'dead'
  | 'blocked'
  | 'failed'
  | 'needs_browser'
  | 'disallowed'
  | 'interrupted';

/** Why a page was not rendered completely. `unexpanded`: scrolling or clicks could add links. */
export interface RenderIssue {
  readonly kind: 'unavailable' | 'failed' | 'unexpanded';
  /** A clause for a message. */
  readonly cause: string;
}

/** The result of one request for one URL, as plain JSON. A redirect's target has its own record. */
export interface PageRecord {
  readonly url: string;
  readonly outcome: PageOutcome;
  readonly status?: number | undefined;
  /** Why there was no response. */
  readonly error?: string | undefined;
  readonly redirectUrl?: string | undefined;
  readonly metadata?: PageMetadata | undefined;
  /** Equal for pages with the same content. */
  readonly contentHash?: string | undefined;
  /** Like `contentHash`, but includes the page's references to its own URL, if it has any. */
  readonly verbatimHash?: string | undefined;
  /** It is short, and has words that are common on error pages. */
  readonly hasErrorWords?: boolean | undefined;
  /** Its title and heading state only that the page was not found. */
  readonly isNotFoundPage?: boolean | undefined;
  /** It describes the page after its scripts have run, and can change while the HTML does not. */
  readonly wasRendered?: boolean | undefined;
  readonly renderIssue?: RenderIssue | undefined;
  readonly isNofollow?: boolean | undefined;
  readonly undecodableLinkCount?: number | undefined;
  readonly outlinks?: PackedOutlinks | undefined;
  /** Its hreflang annotations, in an audit. */
  readonly translations?: readonly Translation[] | undefined;
}

/** What is kept of a `PageRecord` once it has been processed. */
export interface PageResult extends Pick<
  PageRecord,
  | 'url'
  | 'outcome'
  | 'status'
  | 'error'
  | 'redirectUrl'
  | 'metadata'
  | 'contentHash'
  | 'verbatimHash'
> {
  readonly isSoft404: boolean;
}

type ContentHashes = Pick<PageRecord, 'contentHash' | 'verbatimHash'>;

export function getContentHashes({ contentHash, verbatimHash }: ContentHashes): string[] {
  return [contentHash, verbatimHash].filter((hash) => hash !== undefined);
}

export function hasSameContent(page: ContentHashes, other: ContentHashes): boolean {
  return getContentHashes(page).some((hash) => getContentHashes(other).includes(hash));
}

/** Whether the redirects in `chain` form a loop or exceed `MAX_REDIRECTS`. */
export function isRedirectLoop(chain: readonly Pick<PageRecord, 'url' | 'redirectUrl'>[]): boolean {
  const target = chain.at(-1)?.redirectUrl;
  if (target === undefined) return false;
  return chain.length > MAX_REDIRECTS || chain.some(({ url }) => url === target);
}

/** Whether a link whose requests gave `chain` leads to no page. */
export function isDeadChain(chain: readonly PageResult[]): boolean {
  return (
    chain.at(-1)?.outcome === 'dead' ||
    chain.some(({ isSoft404 }) => isSoft404) ||
    isRedirectLoop(chain)
  );
}
