import type {
  SitemapDetail,
  SitemapFormat,
  SitemapOutcome,
  SitemapViolation,
} from '@mapmill/contracts';
import type { FetchError } from '@mapmill/http';
import type { Entry } from './entry.ts';
import type { EntryBatch } from './entry-batch.ts';
import type { ExampleCounter } from './example-counter.ts';
import type { Issue } from './issue.ts';

/** A URL that is, or may be, that of a sitemap. */
export interface SitemapCandidate {
  href: string;
  /** The robots.txt, page or index that names it. */
  parent: string | null;
  /** The site declares it as a sitemap. Otherwise it is a probe, whose absence is no warning. */
  isDeclared: boolean;
  /** Set if it was found for a linked subdomain, and so says nothing about the seed's host. */
  subdomain?: string | undefined;
}

/** One mention of a sitemap. A URL may have several. */
export interface SitemapRequest extends SitemapCandidate {
  /** The request for the document that names it. */
  index?: SitemapRequest;
  depth: number;
  /** A urlset lists it as a page. This batch is listed if it turns out not to be a sitemap. */
  asPage?: EntryBatch;
}

/** The result of reading one document. */
export interface SitemapRecord {
  url: string;
  /** The URL after redirects. */
  finalUrl: string;
  format: SitemapFormat | null;
  status: number | null;
  entryCount: number;
  bytes: number;
  /** It was read to its end. If this is false and `issue` is unset, the map was stopped. */
  isComplete: boolean;
  issue?: Issue | undefined;
  /** Set if its host did not respond. */
  connectionError?: FetchError;
  /** A feed's next page. */
  nextPage?: string | undefined;
  /** Violations of the sitemap protocol, under `checkPages`. */
  violations?: Map<SitemapViolation, Pick<ExampleCounter, 'count' | 'examples'>>;
}

/** The page entries in one chunk of a sitemap. */
export interface SitemapChunk {
  /** The record as of the end of this chunk. */
  record: Readonly<SitemapRecord>;
  /** The document's URL after redirects. */
  base: URL;
  pages: Entry[];
  /** How many of `pages` a previous attempt has delivered. */
  replayedCount: number;
  textLength: number;
  /** The failure of the declared URL, if the sitemap was found at another. */
  declaredRecord?: SitemapRecord | undefined;
  /** The development or placeholder host that was replaced in `pages`. */
  replacedHost?: string | undefined;
}

export function createSitemapRecord(url: string): SitemapRecord {
  return {
    url,
    finalUrl: url,
    format: null,
    status: null,
    entryCount: 0,
    bytes: 0,
    isComplete: false,
  };
}

/** The document's row in `sitemap_details`. */
export function toSitemapDetail(
  { parent, isDeclared }: SitemapCandidate,
  record: SitemapRecord,
  outcome = getOutcome(record),
): SitemapDetail {
  const { format, status, entryCount, bytes } = record;
  const url = isDeclared ? record.url : record.finalUrl;
  return { url, parent, format, status_code: status, entries: entryCount, bytes, outcome };
}

function getOutcome({ issue, format, isComplete }: SitemapRecord): SitemapOutcome {
  if (issue?.code === 'sitemap_not_found') return 'not_found';
  if (issue?.code === 'sitemap_disallowed') return 'disallowed';
  if (format) return isComplete ? 'read' : 'partial';
  return issue ? 'failed' : 'skipped';
}
