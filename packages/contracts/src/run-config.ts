import * as z from 'zod';
import {
  DEFAULT_MAX_PAGES,
  DEFAULT_MAX_SITEMAP_BYTES,
  DEFAULT_MAX_SITEMAPS,
  isCrawl,
  mapOptionFields,
  textSchema,
  withRobotsDefault,
} from './map-options.ts';

/** The maximum values that a server accepts in a run's `config`. */
export interface ServerLimits {
  maxLimit: number;
  maxTimeoutMs: number;
  maxCrawlTimeoutMs: number;
  maxSitemaps: number;
  maxSitemapBytes: number;
  maxPages: number;
}

export const DEFAULT_SERVER_LIMITS: ServerLimits = {
  maxLimit: 100_000,
  maxTimeoutMs: 150_000,
  maxCrawlTimeoutMs: 86_400_000,
  maxSitemaps: DEFAULT_MAX_SITEMAPS,
  maxSitemapBytes: DEFAULT_MAX_SITEMAP_BYTES,
  maxPages: 100_000,
};

/** The environment variable that sets each limit. */
export const LIMIT_SETTINGS = {
  maxLimit: 'MAPMILL_MAX_LIMIT',
  maxTimeoutMs: 'MAPMILL_MAX_TIMEOUT',
  maxCrawlTimeoutMs: 'MAPMILL_MAX_CRAWL_TIMEOUT',
  maxSitemaps: 'MAPMILL_MAX_SITEMAPS',
  maxSitemapBytes: 'MAPMILL_MAX_SITEMAP_BYTES',
  maxPages: 'MAPMILL_MAX_PAGES',
} as const satisfies Record<keyof ServerLimits, string>;

export const DEFAULT_RUN_LIMIT = 5000;
export const DEFAULT_RUN_TIMEOUT_MS = 60_000;
const DEFAULT_CRAWL_TIMEOUT_MS = 3_600_000;

const proxyLabelSchema = textSchema.trim().min(1).max(100);

export const proxyChoiceSchema = z
  .strictObject({
    type: proxyLabelSchema.optional().describe("A proxy plan's name, in any letter case."),
    country: z
      .string()
      .regex(/^[A-Za-z]{2}$/, 'must be a two-letter country code')
      .optional(),
    state: proxyLabelSchema.optional(),
    city: proxyLabelSchema.optional(),
    asn: z
      .union([z.int().min(0), z.string().regex(/^(?:AS|as)?\d{1,10}$/)], 'must be an AS number')
      .optional(),
    sessionId: proxyLabelSchema
      .optional()
      .describe('Maps with the same id share an exit IP address.'),
    ttl: z
      .int()
      .min(1)
      .max(86_400)
      .optional()
      .describe("The session's lifetime, in the unit that the plan's provider uses."),
  })
  .meta({ id: 'ProxyChoice' });

/** A caller's choice of proxy plan and exit location. */
export type ProxyChoice = z.infer<typeof proxyChoiceSchema>;

type CrawlOptions = Parameters<typeof isCrawl>[0];

/** The defaults that depend on whether a run is a crawl. */
export function getRunDefaults(options: CrawlOptions, limits: ServerLimits) {
  const [limit, timeout] = isCrawl(options)
    ? [limits.maxLimit, DEFAULT_CRAWL_TIMEOUT_MS]
    : [DEFAULT_RUN_LIMIT, DEFAULT_RUN_TIMEOUT_MS];
  return {
    limit: Math.min(limit, limits.maxLimit),
    timeout: Math.min(timeout, limits[getTimeoutLimitName(options)]),
  };
}

export function getTimeoutLimitName(options: CrawlOptions) {
  return isCrawl(options) ? 'maxCrawlTimeoutMs' : 'maxTimeoutMs';
}

/** Describes one of `limits` for an error message, with the setting that raises it. */
export function describeMaximum(limits: ServerLimits, name: keyof ServerLimits): string {
  return `at most ${limits[name]} (the server setting ${LIMIT_SETTINGS[name]})`;
}

/** An integer from 1 to one of `limits`. */
function defineBoundedInteger(limits: ServerLimits, name: keyof ServerLimits) {
  return z
    .int()
    .min(1)
    .max(limits[name], `must be ${describeMaximum(limits, name)}`);
}

/** The `limit` of a request that cannot be a crawl. */
export function createLimitSchema(limits: ServerLimits) {
  return defineBoundedInteger(limits, 'maxLimit')
    .default(Math.min(DEFAULT_RUN_LIMIT, limits.maxLimit))
    .meta({ description: mapOptionFields.limit.description });
}

/** Types a field as having a default, which the config's `overwrite` supplies. */
function deferDefault(field: z.ZodInt, description: string) {
  return field.optional().describe(description) as unknown as z.ZodDefault<z.ZodInt>;
}

/** Creates an unnamed config schema with the maximums of `limits`. */
export function createConfigSchema(limits: ServerLimits) {
  const defineOption = (name: 'maxSitemaps' | 'maxSitemapBytes' | 'maxPages', value: number) =>
    defineBoundedInteger(limits, name)
      .default(Math.min(value, limits[name]))
      .meta({ description: mapOptionFields[name].description });

  return z
    .strictObject({
      ...mapOptionFields,
      limit: deferDefault(
        defineBoundedInteger(limits, 'maxLimit'),
        `${mapOptionFields.limit.description} By default ${DEFAULT_RUN_LIMIT}, or the maximum for a crawl.`,
      ),
      timeout: deferDefault(
        z
          .int()
          .min(1000)
          .meta({ maximum: Math.max(limits.maxTimeoutMs, limits.maxCrawlTimeoutMs) }),
        `${mapOptionFields.timeout.description} By default ${DEFAULT_RUN_TIMEOUT_MS}, or ${DEFAULT_CRAWL_TIMEOUT_MS} for a crawl, whose maximum is higher too.`,
      ),
      maxSitemaps: defineOption('maxSitemaps', DEFAULT_MAX_SITEMAPS),
      maxSitemapBytes: defineOption('maxSitemapBytes', DEFAULT_MAX_SITEMAP_BYTES),
      maxPages: defineOption('maxPages', DEFAULT_MAX_PAGES),
      proxy: proxyChoiceSchema.optional(),
    })
    .overwrite((config) => {
      const defaults = getRunDefaults(config, limits);
      const given: Partial<typeof defaults> = config;
      const limit = given.limit ?? defaults.limit;
      return withRobotsDefault({ ...config, limit, timeout: given.timeout ?? defaults.timeout });
    })
    .superRefine((config, context) => {
      const name = getTimeoutLimitName(config);
      if (config.timeout <= limits[name]) return;
      const message = `must be ${describeMaximum(limits, name)}`;
      context.addIssue({ code: 'custom', path: ['timeout'], message });
    });
}

/**
 * Caches `createSchema` for each `limits` object. The OpenAPI document needs exactly one instance of
 * every schema that has an `id`.
 */
export function memoizeSchema<Schema>(
  createSchema: (limits: ServerLimits) => Schema,
): (limits: ServerLimits) => Schema {
  const schemas = new WeakMap<ServerLimits, Schema>();
  return (limits) => {
    const schema = schemas.get(limits) ?? createSchema(limits);
    schemas.set(limits, schema);
    return schema;
  };
}

/** Returns the schema of a run's `config` on a server with these limits. */
export const runConfigSchema = memoizeSchema((limits) =>
  createConfigSchema(limits).meta({ id: 'RunConfig' }),
);

/** A run's `config`, before defaults are applied. */
export type RunConfigInput = z.input<ReturnType<typeof runConfigSchema>>;

/** A run's `config`, with defaults applied. */
export type RunConfig = z.output<ReturnType<typeof runConfigSchema>>;

/**
 * Applies `changes` to a stored config. Defaults that depend on `followLinks` and `checkPages` are
 * removed if those change, so that validation supplies them as for a new run.
 */
export function mergeConfig(
  previous: Partial<RunConfig>,
  changes: Partial<RunConfig>,
  limits: ServerLimits,
): Partial<RunConfig> {
  if (!('followLinks' in changes || 'checkPages' in changes)) return { ...previous, ...changes };
  const { limit, timeout, respectRobotsTxt, ...others } = previous;
  const options = { followLinks: 'never', checkPages: false, ...others } as const;
  const defaults = getRunDefaults(options, limits);
  const isSameKind = isCrawl(options) === isCrawl({ ...options, ...changes });
  return {
    ...others,
    ...(respectRobotsTxt && { respectRobotsTxt }),
    ...((isSameKind || limit !== defaults.limit) && limit && { limit }),
    ...((isSameKind || timeout !== defaults.timeout) && timeout && { timeout }),
    ...changes,
  };
}
