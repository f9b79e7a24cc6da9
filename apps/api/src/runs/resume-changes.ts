import { isDeepStrictEqual } from 'node:util';
import {
  createValidationError,
  describeMaximum,
  type Run,
  type ServerLimits,
} from '@mapmill/contracts';

/** For each `truncated_by`: the option that caused it, its diagnostic, and the server's maximum. */
const TRUNCATING_OPTIONS = [
  { cause: 'limit', option: 'limit', code: 'limit_reached', limitName: 'maxLimit' },
  { cause: 'pages', option: 'maxPages', code: 'too_many_pages', limitName: 'maxPages' },
  { cause: 'sitemaps', option: 'maxSitemaps', code: 'too_many_sitemaps', limitName: 'maxSitemaps' },
  { cause: 'depth', option: 'maxDepth', code: 'too_deep', limitName: undefined },
] as const;

/** The checkpoint's responses do not depend on these options. */
const CHANGEABLE_OPTIONS = new Set([
  ...TRUNCATING_OPTIONS.map(({ option }) => option),
  'timeout',
  'requestTimeout',
  'maxRequestsPerSecond',
]);

/**
 * Returns the config changes that continue `run`: `requested`, and the maximum for each other limit
 * that it reached. Throws if they change another option, or if the crawl could get no further.
 */
export function getResumeChanges(
  { config, result_data: result }: Run,
  requested: Record<string, unknown>,
  limits: ServerLimits,
): object {
  const previous: Record<string, unknown> = config;
  const errors = Object.entries(requested)
    .filter(([name]) => !CHANGEABLE_OPTIONS.has(name))
    .filter(([name, value]) => !isDeepStrictEqual(value, previous[name]))
    .map(([name]) => ({ field: `config.${name}`, message: 'cannot be changed with `resume`' }));

  // An unchanged option is omitted, because `config.headers` has redacted values.
  const changes = Object.fromEntries(
    Object.entries(requested).filter(([name]) => CHANGEABLE_OPTIONS.has(name)),
  );
  for (const { cause, option, code, limitName } of TRUNCATING_OPTIONS) {
    if (!result?.diagnostics.some((diagnostic) => diagnostic.code === code)) continue;
    if (!(option in changes)) changes[option] = limitName && limits[limitName];
    const value = changes[option];
    const reached = config[option] ?? 0;
    if (result.truncated_by === cause && typeof value === 'number' && value <= reached) {
      const maximum = limitName ? `, and ${describeMaximum(limits, limitName)}` : '';
      const message = `must be above ${reached}, where the crawl ended${maximum}`;
      errors.push({ field: `config.${option}`, message });
    }
  }
  if (errors.length > 0) throw createValidationError(errors);
  return changes;
}
