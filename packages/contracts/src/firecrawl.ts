import * as z from 'zod';
import {
  headersSchema,
  mapOptionsSchema,
  seedWithCredentialsSchema,
  textSchema,
} from './map-options.ts';
import { runConfigSchema, type ServerLimits } from './run-config.ts';

const options = mapOptionsSchema.shape;

/** The `location.country` that Firecrawl's clients send when no country is specified. */
export const ANY_COUNTRY = 'us-generic';

const EXAMPLE = { examples: [{ url: 'https://example.com', limit: 100 }] };

const locationSchema = z
  .object({
    country: z
      .string()
      .regex(new RegExp(`^(?:[a-z]{2}|${ANY_COUNTRY})$`, 'i'), 'must be a two-letter country code')
      .nullish(),
    languages: z
      .array(z.string().regex(/^[\w*-]{1,35}$/, 'must be a language tag'))
      .max(20)
      .nullish(),
  })
  .meta({ id: 'FirecrawlLocation' });

// Firecrawl's clients add fields from release to release, so an unknown one is not an error.
function createCommonSchema(limits: ServerLimits) {
  return z.looseObject({
    url: seedWithCredentialsSchema,
    search: textSchema.trim().max(500).nullish(),
    includeSubdomains: z.boolean().nullish(),
    ignoreQueryParameters: z.boolean().nullish(),
    ignoreRobotsTxt: z.boolean().nullish(),
    limit: runConfigSchema(limits).shape.limit.unwrap().nullish(),
    timeout: z
      .number()
      .positive()
      .nullish()
      .describe("In ms from the arrival of the request. Clamped to the server's range."),
    filterByPath: z.boolean().nullish().describe("Keep URLs under the seed's path. On by default."),
    includePaths: options.includePaths.unwrap().nullish(),
    excludePaths: options.excludePaths.unwrap().nullish(),
    headers: headersSchema.nullish(),
    location: locationSchema.nullish(),
  });
}

export function createFirecrawlV2Schema(limits: ServerLimits) {
  return createCommonSchema(limits)
    .extend({ sitemap: options.sitemapMode.unwrap().nullish() })
    .meta({ id: 'FirecrawlV2Request', ...EXAMPLE });
}

export function createFirecrawlV1Schema(limits: ServerLimits) {
  return createCommonSchema(limits)
    .extend({ ignoreSitemap: z.boolean().nullish(), sitemapOnly: z.boolean().nullish() })
    .refine((request) => !(request.ignoreSitemap && request.sitemapOnly), {
      path: ['ignoreSitemap'],
      message: 'cannot be combined with `sitemapOnly`',
    })
    .meta({ id: 'FirecrawlV1Request', ...EXAMPLE });
}

/** The fields common to Firecrawl's v1 and v2 map requests. */
export type FirecrawlRequest = z.output<ReturnType<typeof createCommonSchema>>;

function createResponseSchema(link: z.ZodType) {
  return z.object({
    success: z.literal(true),
    id: z.uuid(),
    links: z.array(link),
    warning: z.string().optional(),
  });
}

export const firecrawlV1ResponseSchema = createResponseSchema(z.string()).meta({
  id: 'FirecrawlV1Response',
});

export const firecrawlV2ResponseSchema = createResponseSchema(
  z.object({ url: z.string(), title: z.string().optional() }).meta({ id: 'FirecrawlLink' }),
).meta({ id: 'FirecrawlV2Response' });
