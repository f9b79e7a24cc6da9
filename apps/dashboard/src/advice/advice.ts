import {
  getTimeoutLimitName,
  type MapErrorCode,
  type Run,
  type ServerLimits,
} from '@mapmill/contracts';
import { getAdvice, type Advice } from '@mapmill/results/advice';
import { replaceOptionNames } from '../options/labels.ts';

/**
 * Returns advice for a run whose outcome is not `ok`, or undefined if it is `ok` or has no result.
 * `sitemaps` replaces the `sitemap_details` that a large result omits.
 */
export function getRunAdvice(
  { config, result_data: result }: Run,
  limits: ServerLimits,
  sitemaps = result?.sitemap_details,
): Advice | undefined {
  if (!result) return undefined;
  // A config of version 0.1.0 lacks `followLinks`.
  const maxTimeoutMs =
    limits['followLinks' in config ? getTimeoutLimitName(config) : 'maxTimeoutMs'];
  return getAdvice(
    { ...result, sitemap_details: sitemaps },
    { config, limits: { ...limits, maxTimeoutMs } },
  );
}

const TIMEOUT_CODES = new Set<Advice['code']>(['stopped', 'deadline_reached', 'timeout']);
const LIMIT_CODES = new Set<Advice['code']>([
  'limit_reached',
  'too_many_pages',
  'too_many_sitemaps',
  'too_deep',
]);

/** Whether continuing the crawl removes the cause. Advice about a limit at its maximum has no step. */
export function canContinue({ resumable }: Run, { code, step }: Advice): boolean {
  return resumable && (TIMEOUT_CODES.has(code) || (LIMIT_CODES.has(code) && step !== undefined));
}

/** A remedy that has a step is shown as a button, and is omitted from the text. */
export function formatExplanation({ cause, remedy, step }: Advice): string {
  return replaceOptionNames(step ? cause : `${cause} ${remedy}`);
}

/** Returns a short reason for a listing row. Unlike `getRunAdvice`, it also covers failed runs. */
export function getOutcomeReason(run: Run, serverLimits: ServerLimits): string | undefined {
  if (run.status === 'failed') return FAILURE_TITLES[run.error_code ?? 'INTERNAL_ERROR'];
  const { reason, page_status_code: status } = run.result_data ?? {};
  const title = getRunAdvice(run, serverLimits)?.title;
  const isHttpError = reason === 'page_blocked' || reason === 'page_error';
  return isHttpError && status ? `${title} (HTTP ${status})` : title;
}

export const FAILURE_TITLES: Record<MapErrorCode, string> = {
  INVALID_ATTRIBUTES: 'The options are not valid',
  INVALID_PROXY_TYPE: 'The proxy plan does not exist',
  SITE_UNREACHABLE: 'The site could not be reached',
  ADDRESS_BLOCKED: 'This server may not connect to that IP address',
  PROXY_UNAVAILABLE: 'The proxy could not be reached',
  BROWSER_UNAVAILABLE: 'This server has no browser to render with',
  WORKER_LOST: 'The map was interrupted too many times',
  INTERNAL_ERROR: 'The server had an error',
};
