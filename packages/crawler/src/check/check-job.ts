import {
  createValidationError,
  mapOptionsSchema,
  parseSeed,
  tryParseSeed,
  type ResolvedCheckOptions,
} from '@mapmill/contracts';
import { isSameSite, stripFragment, trimZeroWidth } from '@mapmill/urls';
import { getCallerHeaders } from '../download/request-headers.ts';
import type { MapJob } from '../model/map-job.ts';

/** The validated input of one check. */
export interface CheckJob {
  rows: readonly string[];
  options: ResolvedCheckOptions;
  /** The origins that receive `options.headers`. */
  headerOrigins: URL[];
  group: string;
}

export function createCheckJob(
  urls: Iterable<string | URL>,
  options: ResolvedCheckOptions,
  group: string,
): CheckJob {
  if (typeof urls === 'string' || typeof urls?.[Symbol.iterator] !== 'function') {
    throw createValidationError([{ field: 'urls', message: 'must be an iterable of URLs' }]);
  }
  const rows = Array.from(urls, (url) => String(url ?? ''));
  const hasHeaders = Object.keys(options.headers ?? {}).length > 0;
  const headerOrigins =
    options.headerOrigins?.map((origin) => parseSeed(origin).url) ??
    (hasHeaders ? findOnlySite(rows) : []);
  return { rows, options, headerOrigins, group };
}

/** The URL to request for a row, or the reason why it has none. */
export function parseRow(row: string): { url: URL } | { problem: string } {
  const seed = tryParseSeed(trimZeroWidth(row));
  if ('problem' in seed) return seed;
  const { url, schemeGuessed } = seed;
  // Without this, any word would be a host name.
  if (schemeGuessed && !url.port && !/[.:]/.test(url.hostname)) {
    return { problem: 'must be a valid URL, such as https://example.com' };
  }
  return { url: url.href.includes('#') ? new URL(stripFragment(url.href)) : url };
}

/** The job of the `Downloader` for one origin. It has `headers` only if they are meant for it. */
export function createOriginJob({ options, headerOrigins, group }: CheckJob, origin: URL): MapJob {
  const { headerOrigins: _headerOrigins, ...mapOptions } = options;
  const resolved = mapOptionsSchema.parse({ ...mapOptions, checkPages: true });
  const createJob = (url: URL): MapJob => ({
    onlySitemap: undefined,
    group,
    seed: { url, schemeGuessed: false },
    options: resolved,
  });
  const receivesHeaders = headerOrigins.some(
    (url) => Object.keys(getCallerHeaders(createJob(url), origin, false)).length > 0,
  );
  if (!receivesHeaders) delete resolved.headers;
  return createJob(origin);
}

/** The site of all rows, with https if any row has it. Throws if there are several. */
function findOnlySite(rows: readonly string[]): URL[] {
  let site: URL | undefined;
  for (const row of rows) {
    const parsed = parseRow(row);
    if ('problem' in parsed) continue;
    const { url } = parsed;
    if (site && !isSameSite(url, site)) {
      const message = `is required with headers, because the URLs are on several sites (${site.host}, ${url.host}) and the headers may be secret`;
      throw createValidationError([{ field: 'headerOrigins', message }]);
    }
    if (site?.protocol !== 'https:') site = url;
  }
  return site ? [site] : [];
}
