import { createHash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { HttpResponse, Redirect } from '@mapmill/http';
import { classifyLink } from '@mapmill/urls';
import { FINGERPRINT_PREFIX } from '../model/site-text.ts';
import { BodyText, type BodyError } from '../parsers/body/body-text.ts';
import { SitemapParser } from '../parsers/sitemap/sitemap-parser.ts';

const MAX_PAGE_BYTES = 10 * 1024 * 1024;
/** A page beyond this size needs a permit from `Budget.largePages`. */
const LARGE_PAGE_BYTES = 1024 * 1024;
/** A larger file is fingerprinted by its validators, if it has any, and is not downloaded. */
const MAX_HASHED_FILE_BYTES = 2 * 1024 * 1024;
const FINGERPRINT_LENGTH = 16;
const HTML_OR_NO_TYPE = /^\s*(?:$|text\/html|application\/xhtml)/i;
const HTML_START = /^\s*<(?:!doctype html|html)[\s>]/i;
const BINARY_OR_DATA_TYPE =
  /^(?:image|audio|video|font)\/|^[^;]*(?:pdf|json|script|css|zip|officedocument)/i;
const ASSET_TYPE = /^\s*(?:(?:image|font)\/|text\/css)|^[^;]*(?:script|(?:rss|atom|rdf)\+xml)/i;

export interface PageBody {
  /** The URL after the redirects that were followed. */
  url: URL;
  redirects: Redirect[];
  status: number;
  headers: IncomingHttpHeaders;
  /** The response is a sitemap or feed, of which only the start was read. */
  isSitemap: boolean;
  html?: string | undefined;
  encoding?: string | undefined;
  /** Set for a file that is not HTML, under `checkPages`. */
  fileFingerprint?: string | undefined;
  error?: BodyError | undefined;
}

export interface BodyOptions {
  /** The seed may be a sitemap or a feed, so it is read whatever its content type. */
  isSeed: boolean;
  fingerprintsFiles: boolean;
  /** Resolves once the page may grow beyond `LARGE_PAGE_BYTES`. */
  acquireLargePagePermit: () => Promise<void>;
}

export function isAssetType(headers: IncomingHttpHeaders): boolean {
  return ASSET_TYPE.test(headers['content-type'] ?? '');
}

/** Reads as much of a page as arrives. */
export async function readPageBody(
  response: HttpResponse,
  options: BodyOptions,
): Promise<PageBody> {
  const { url, redirects, status, headers } = response;
  const { isSeed, fingerprintsFiles } = options;
  const page: PageBody = { url, redirects, status, headers, isSitemap: false };
  const type = headers['content-type'] ?? '';
  const isHtml = isSeed ? !BINARY_OR_DATA_TYPE.test(type) : HTML_OR_NO_TYPE.test(type);
  if (!isHtml && !isSeed) {
    if (!fingerprintsFiles || status >= 300 || isAssetType(headers)) return page;
    return { ...page, ...(await hashFile(response)) };
  }

  const body = new BodyText(response, MAX_PAGE_BYTES, { isHtml });
  let sitemap = isSeed
    ? new SitemapParser({ base: url, strictDetection: true, checksProtocol: false })
    : undefined;
  let html = '';
  let hasPermit = false;
  for await (const text of body) {
    // A theme may wrap a sitemap in its layout, but at a page's URL such markup is an example.
    if (sitemap && html === '' && HTML_START.test(text) && classifyLink(url) === 'page') {
      sitemap = undefined;
    }
    if (isHtml) html += text;
    sitemap?.write(text);
    if (sitemap?.format || !(isHtml || sitemap?.needsInput)) break;
    if (hasPermit || body.bytes <= LARGE_PAGE_BYTES) continue;
    await response.pauseUntil(options.acquireLargePagePermit());
    hasPermit = true;
  }
  sitemap?.end(!body.error);
  if (sitemap?.format) return { ...page, isSitemap: true };
  return { ...page, html: isHtml ? html : undefined, encoding: body.encoding, error: body.error };
}

/** Prefers the bytes, because a deployment changes the validators of files that it did not edit. */
async function hashFile(response: HttpResponse): Promise<Partial<PageBody>> {
  const { etag, 'last-modified': lastModified, 'content-length': length } = response.headers;
  const validator = lastModified ?? etag;
  const hash = createHash('sha256');
  let isTruncated = validator !== undefined && Number(length) > MAX_HASHED_FILE_BYTES;
  if (!isTruncated) {
    const body = new BodyText(response, MAX_PAGE_BYTES);
    for await (const text of body) hash.update(text);
    isTruncated = body.error?.kind === 'too_large';
    if (body.error && !isTruncated) return { error: body.error };
  }
  if (isTruncated) hash.update(`${validator} ${length}`);
  return { fileFingerprint: FINGERPRINT_PREFIX + hash.digest('hex').slice(0, FINGERPRINT_LENGTH) };
}
