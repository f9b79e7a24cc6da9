import * as z from 'zod';
import { tryParseSeedWithCredentials } from './seed-credentials.ts';
import { tryParseSeed } from './seed.ts';

export const DEFAULT_MAX_SITEMAPS = 10_000;
export const DEFAULT_MAX_SITEMAP_BYTES = 100 * 1024 * 1024;
export const DEFAULT_MAX_PAGES = 20_000;

/** The maximum delay that `setTimeout` accepts. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

// The URL is not normalised, so that `parseSeed` can still set `schemeGuessed`.
function defineUrlSchema(tryParse: typeof tryParseSeed) {
  return z
    .string()
    .trim()
    .superRefine((input, context) => {
      const seed = tryParse(input);
      if ('problem' in seed) context.addIssue({ code: 'custom', message: seed.problem });
    });
}

/** A URL without credentials, whose scheme is optional. */
export const seedSchema = defineUrlSchema(tryParseSeed);

/** The URL of a site to map. Pass it to `splitSeedCredentials` before storing or showing it. */
export const seedWithCredentialsSchema = defineUrlSchema(tryParseSeedWithCredentials);

/** Text that Postgres can store: no NUL and no lone surrogate. */
export const textSchema = z
  .string()
  .refine((text) => text.isWellFormed() && !text.includes('\0'), 'must be valid text');

export const searchSchema = textSchema.trim().min(1).max(500);

export const headerValueSchema = z
  .string()
  .max(8192)
  .regex(/^[\t\x20-\x7e\x80-\xff]*$/, 'must be one line of Latin-1 text');

const CONNECTION_HEADERS =
  /^(?:host|connection|content-length|transfer-encoding|upgrade|expect|te|trailer|keep-alive|proxy-.*)$/i;

const headerNameSchema = z
  .string()
  .regex(/^[\w!#$%&'*+.^`|~-]{1,200}$/, 'is not a valid header name')
  .refine((name) => !CONNECTION_HEADERS.test(name), 'is a header that mapmill sets itself');

export const headersSchema = z
  .record(headerNameSchema, headerValueSchema)
  .refine((headers) => Object.keys(headers).length <= 50, 'must contain at most 50 headers');

export const pathPatternSchema = textSchema.min(1).max(1000);

const modifiedSinceSchema = z.union([z.iso.date(), z.iso.datetime({ offset: true, local: true })], {
  error: 'must be an ISO 8601 date or time, such as 2026-08-01',
});

const hostAliasSchema = z
  .string()
  .trim()
  .refine((input) => !('problem' in tryParseSeed(input)), 'must be a host, such as example.com');

const languageSchema = z
  .string()
  .trim()
  .max(35)
  .regex(/^[A-Za-z]{2,3}(?:[-_][A-Za-z\d]{1,8})*$/, 'must be a language tag, such as en or pt-BR');

/** The option schemas of a local map. The server's `config` adds maximums and `proxy`. */
export const mapOptionFields = {
  search: searchSchema
    .optional()
    .describe('Keep links whose URL or title contains a search word, ranked by relevance.'),
  searchMode: z
    .enum(['words', 'phrase'])
    .default('words')
    .describe('`phrase` matches `search` as one substring and keeps document order.'),
  includeSubdomains: z.boolean().default(true).describe("Include descendants of the seed's host."),
  ignoreQueryParameters: z
    .union([z.literal('auto'), z.boolean()], { error: 'must be "auto", true or false' })
    .default('auto')
    .describe(
      '`auto` keeps only parameters that identify the page. `true` removes all, `false` none.',
    ),
  hostAliases: z
    .array(hostAliasSchema)
    .max(20)
    .default([])
    .describe("Other hosts of this site. Their URLs are rewritten to the seed's origin."),
  language: languageSchema
    .optional()
    .describe('Drop links that the site declares to be in another language.'),
  limit: z.int().min(1).optional().describe('The maximum number of links to return.'),
  timeout: z.int().min(1).max(MAX_TIMER_MS).optional().describe('Overall deadline in ms.'),
  requestTimeout: z
    .int()
    .min(1)
    .max(MAX_TIMER_MS)
    .default(30_000)
    .describe('The timeout of each request in ms.'),
  // The minimum keeps the interval below the minute after which an idle host limiter is evicted.
  maxRequestsPerSecond: z
    .number()
    .min(0.02)
    .optional()
    .describe("The maximum rate of this map's requests to each host. 0.5 is one in 2 s."),
  sitemapMode: z
    .enum(['include', 'only', 'skip'])
    .default('include')
    .describe('`include`: sitemaps and page links. `only`: sitemaps. `skip`: page links.'),
  sitemap: seedSchema.optional().describe('Map only this sitemap and its children.'),
  filterByPath: z.boolean().optional().describe("Keep only URLs under the seed's path."),
  includePaths: z
    .array(pathPatternSchema)
    .max(20)
    .default([])
    .describe('Keep paths that match one of these RE2 expressions.'),
  excludePaths: z
    .array(pathPatternSchema)
    .max(20)
    .default([])
    .describe('Drop paths that match one of these RE2 expressions.'),
  modifiedSince: modifiedSinceSchema
    .optional()
    .describe('Drop entries whose `lastmod` is older. A time without an offset is UTC.'),
  respectRobotsTxt: z
    .boolean()
    .optional()
    .describe(
      'Fetch and return nothing that robots.txt disallows, and honour Crawl-delay. ' +
        'On by default with `followLinks` or `checkPages`, otherwise off.',
    ),
  browserMode: z
    .enum(['auto', 'always', 'never'])
    .default('auto')
    .describe('`auto` renders each fetched page that needs JavaScript for its links or content.'),
  userAgent: headerValueSchema.min(1).optional().describe('The User-Agent header.'),
  headers: headersSchema
    .optional()
    .describe(
      "Sent only to the seed's host, with or without `www.`. Values are redacted in responses.",
    ),
  maxSitemaps: z
    .int()
    .min(1)
    .default(DEFAULT_MAX_SITEMAPS)
    .describe('The maximum number of sitemap documents to read.'),
  maxSitemapBytes: z
    .int()
    .min(1)
    .default(DEFAULT_MAX_SITEMAP_BYTES)
    .describe('The maximum number of decoded bytes to read from one document.'),
  followLinks: z
    .enum(['never', 'auto', 'always'])
    .default('never')
    .describe(
      'Follow links, breadth first. `auto` does so only when no sitemap or inventory lists the whole site.',
    ),
  maxDepth: z
    .int()
    .min(1)
    .optional()
    .describe("The maximum link depth. The seed page's links are at depth 1."),
  maxPages: z
    .int()
    .min(1)
    .default(DEFAULT_MAX_PAGES)
    .describe('The maximum number of pages to fetch.'),
  checkPages: z
    .boolean()
    .default(false)
    .describe('Fetch every listed page and report its status and metadata.'),
};

interface PageOptions {
  followLinks: 'never' | 'auto' | 'always';
  checkPages: boolean;
  respectRobotsTxt?: boolean | undefined;
}

/** Whether a map may fetch pages other than the seed. */
export function isCrawl({ followLinks, checkPages }: PageOptions): boolean {
  return followLinks !== 'never' || checkPages;
}

/** Defaults `respectRobotsTxt` to true for a crawl, and to false otherwise. */
export function withRobotsDefault<Options extends PageOptions>(options: Options): Options {
  return { ...options, respectRobotsTxt: options.respectRobotsTxt ?? isCrawl(options) };
}

export const mapOptionsSchema = z.strictObject(mapOptionFields).overwrite(withRobotsDefault);

/** The options of a local map, before defaults are applied. */
export type MapOptions = z.input<typeof mapOptionsSchema>;

/** The options of a local map, with defaults applied. */
export type ResolvedMapOptions = z.output<typeof mapOptionsSchema>;
