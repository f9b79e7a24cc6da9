import { VERSION } from '@mapmill/contracts';
import type { MapJob } from '../model/map-job.ts';
import { isSameSite } from '@mapmill/urls';

const DEFAULT_USER_AGENT = `Mozilla/5.0 (compatible; mapmill/${VERSION})`;

/** The user agent that selects the group in robots.txt. */
export function getUserAgent({ options }: MapJob): string {
  const inHeaders = Object.entries(options.headers ?? {}).find(([name]) =>
    /^user-agent$/i.test(name),
  );
  return options.userAgent ?? inHeaders?.[1] ?? DEFAULT_USER_AGENT;
}

/** The caller's `headers`, which are sent only to the seed's host or its `www.` variant, and never
 * after a downgrade from https. */
export function getCallerHeaders(
  { seed, options }: MapJob,
  url: URL,
  downgraded: boolean,
): Record<string, string> {
  const isDowngrade = url.protocol === 'http:' && (downgraded || seed.url.protocol === 'https:');
  if (!options.headers || isDowngrade || !isSameSite(url, seed.url)) return {};
  return Object.fromEntries(
    Object.entries(options.headers).map(([name, value]) => [name.toLowerCase(), value]),
  );
}

export function getRequestHeaders(job: MapJob, url: URL, downgraded: boolean) {
  const userAgent = job.options.userAgent ?? DEFAULT_USER_AGENT;
  return { 'user-agent': userAgent, ...getCallerHeaders(job, url, downgraded) };
}
