import * as z from 'zod';
import { mapOptionFields, seedSchema } from './map-options.ts';
import type { Link } from './map-result.ts';

const { timeout, requestTimeout, maxRequestsPerSecond, userAgent, headers } = mapOptionFields;

export const checkOptionsSchema = z.strictObject({
  timeout,
  requestTimeout,
  maxRequestsPerSecond,
  userAgent,
  headers,
  /** The origins that receive `headers`. Required if the URLs are on more than one site. */
  headerOrigins: z.array(seedSchema).min(1).max(100).optional(),
  respectRobotsTxt: z.boolean().default(false),
});

/** The options of a URL check, before defaults are applied. */
export type CheckOptions = z.input<typeof checkOptionsSchema>;

export type ResolvedCheckOptions = z.output<typeof checkOptionsSchema>;

/**
 * `ok`: a page or file. `redirect`: redirects to one. `dead`: a permanent error status, a soft 404
 * or a redirect loop. `blocked`: a firewall, login or bot check. `failed`: no response, or a
 * transient error. `disallowed`: robots.txt forbids it, or the target of its redirect. `invalid`:
 * not a URL. `unchecked`: the check ended first.
 */
export const CHECK_OUTCOMES = [
  'ok',
  'redirect',
  'dead',
  'blocked',
  'failed',
  'disallowed',
  'invalid',
  'unchecked',
] as const;

export type CheckOutcome = (typeof CHECK_OUTCOMES)[number];

/** The result for one input row. `url` is the row as it was given, without credentials. */
export interface CheckedUrl extends Omit<
  Link,
  'source' | 'lastmod' | 'changefreq' | 'priority' | 'depth' | 'found_on'
> {
  outcome: CheckOutcome;
}

export interface CheckProgress {
  total: number;
  /** The number of rows whose requests have finished. */
  checked: number;
}

export interface CheckSummary {
  total: number;
  /** The number of rows with each outcome. */
  counts: Record<CheckOutcome, number>;
}
