import {
  HIDDEN_HEADER_VALUE,
  createValidationError,
  parseSeed,
  type RunConfig,
} from '@mapmill/contracts';

interface StoredMonitor {
  config: RunConfig;
  sites: readonly { url: string }[];
}

/**
 * Replaces each redacted header value with the stored one, so that a client can read, edit and
 * resubmit a config. A stored value is never sent to a new origin, whose operator could read it.
 */
export function restoreHiddenHeaders(
  config: RunConfig,
  urls: readonly string[],
  stored: StoredMonitor | undefined,
): RunConfig {
  if (!config.headers) return config;
  const origins = new Set(stored?.sites.map(({ url }) => new URL(url).origin));
  const newOrigin = urls
    .map((url) => parseSeed(url).url.origin)
    .find((origin) => !origins.has(origin));

  const headers = Object.entries(config.headers).map(([name, value]) => {
    if (value !== HIDDEN_HEADER_VALUE) return [name, value] as const;
    const storedValue = stored?.config.headers?.[name];
    if (typeof storedValue === 'string' && !newOrigin) return [name, storedValue] as const;
    const reason = storedValue ? `before it is sent to ${newOrigin}` : `and not as "${value}"`;
    throw createValidationError([
      { field: `config.headers.${name}`, message: `must be given with its value ${reason}` },
    ]);
  });
  return { ...config, headers: Object.fromEntries(headers) };
}
