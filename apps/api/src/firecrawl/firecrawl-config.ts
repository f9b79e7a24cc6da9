import {
  ANY_COUNTRY,
  mapOptionFields,
  type FirecrawlRequest,
  type RunConfig,
} from '@mapmill/contracts';
import type { Services } from '../services.ts';

const MIN_TIMEOUT_MS = 1000;
const MAX_PAGES = 500;

// These fields identify the client, or control a cache and an index that mapmill does not have.
const IGNORED_FIELDS = new Set([
  'origin',
  'integration',
  'auditMetadata',
  'useIndex',
  'ignoreCache',
  'maxAge',
  'storeInCache',
]);

export function toConfig(
  { defaultConfig, settings }: Services,
  request: FirecrawlRequest,
  sitemapMode: RunConfig['sitemapMode'],
): RunConfig {
  const timeout = Math.max(Math.ceil(request.timeout ?? defaultConfig.timeout), MIN_TIMEOUT_MS);
  // Firecrawl's clients hide `warning`, so the links of a single page would look like the complete
  // site.
  const followsLinks = sitemapMode !== 'only';
  const country = request.location?.country ?? undefined;
  return {
    ...defaultConfig,
    sitemapMode,
    followLinks: followsLinks ? 'auto' : 'never',
    maxPages: Math.min(MAX_PAGES, settings.maxPages),
    respectRobotsTxt: followsLinks && !request.ignoreRobotsTxt,
    search: request.search || undefined,
    includeSubdomains: request.includeSubdomains ?? defaultConfig.includeSubdomains,
    ignoreQueryParameters: request.ignoreQueryParameters ?? defaultConfig.ignoreQueryParameters,
    limit: request.limit ?? defaultConfig.limit,
    timeout: Math.min(timeout, settings.maxTimeoutMs),
    filterByPath: request.filterByPath ?? true,
    includePaths: request.includePaths ?? [],
    excludePaths: request.excludePaths ?? [],
    headers: toHeaders(request),
    proxy: { country: country?.toLowerCase() === ANY_COUNTRY ? undefined : country },
  };
}

function toHeaders({ headers, location }: FirecrawlRequest): RunConfig['headers'] {
  const hasLanguageHeader = Object.keys(headers ?? {}).some((name) =>
    /^accept-language$/i.test(name),
  );
  if (hasLanguageHeader || !location?.languages?.length) return headers ?? undefined;
  return { ...headers, 'Accept-Language': location.languages.join(', ') };
}

/** Warns about ignored fields, so that a misspelt option is noticed. */
export function warnAboutUnknownFields(request: FirecrawlRequest, knownFields: object): string[] {
  const unknown = Object.keys(request).filter(
    (name) =>
      !Object.hasOwn(knownFields, name) && !IGNORED_FIELDS.has(name) && request[name] !== null,
  );
  if (unknown.length === 0) return [];
  return [`These fields are not supported and had no effect: ${unknown.join(', ').slice(0, 500)}.`];
}

/** Refers to the native endpoint if `warnings` suggest options that Firecrawl's request lacks. */
export function warnAboutNativeOptions(warnings: string[], knownFields: object): string[] {
  const camelCaseWords = new Set(warnings.join(' ').match(/\b[a-z]+[A-Z]\w+/g));
  const options = [...camelCaseWords].filter(
    (name) => Object.hasOwn(mapOptionFields, name) && !Object.hasOwn(knownFields, name),
  );
  if (options.length === 0) return [];
  return [`To set ${options.join(' or ')}, use POST /api/v1/map instead of this endpoint.`];
}
