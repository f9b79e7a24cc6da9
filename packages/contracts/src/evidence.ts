import * as z from 'zod';
import { SITEMAP_VIOLATIONS } from './diagnostic-codes.ts';

/** Further links to a URL are only counted. */
export const MAX_INLINKS = 1000;

const inlinkSchema = z
  .object({
    url: z.string().describe('The page that contains the link.'),
    text: z.string().describe('The anchor text, or the code of an hreflang annotation.'),
  })
  .meta({ id: 'Inlink' });

export const inlinksSchema = z.object({
  inlink_count: z.int().describe('The number of pages that link to the URL.'),
  inlinks: z.array(inlinkSchema).describe('Up to 1,000 of those pages.'),
});

/** The pages that link to one URL. */
export type Inlinks = z.infer<typeof inlinksSchema>;

export const hreflangReasonSchema = z
  .enum(['dead_target', 'missing_return_link', 'invalid_code'])
  .meta({ id: 'HreflangReason' });

const hreflangErrorSchema = z
  .object({ url: z.string(), reason: hreflangReasonSchema, ...inlinksSchema.shape })
  .meta({ id: 'HreflangError' });

/** An error in the hreflang annotations that refer to `url`. */
export type HreflangError = z.infer<typeof hreflangErrorSchema>;

export const unreadPageSchema = z
  .object({ url: z.string(), detail: z.string().describe('Why it could not be read.') })
  .meta({ id: 'UnreadPage' });

export const evidenceSchema = z
  .object({
    broken_links: z
      .array(
        z
          .object({
            url: z.string(),
            found_on: z.string(),
            status_code: z.int(),
            soft_404: z.boolean().optional(),
            redirects_to: z.string().optional(),
          })
          .meta({ id: 'BrokenLink' }),
      )
      .describe(
        'Links that return an error status or a redirect loop, each with the first page that links to it.',
      ),
    inlinks: z
      .array(z.object({ url: z.string(), ...inlinksSchema.shape }).meta({ id: 'LinkTarget' }))
      .optional()
      .describe('The pages that link to each URL that may have a finding.'),
    redirect_chains: z
      .array(
        z.object({ url: z.string(), targets: z.array(z.string()) }).meta({ id: 'RedirectChain' }),
      )
      .optional()
      .describe('Links and entries that redirect more than once, with the target of each hop.'),
    hreflang_errors: z.array(hreflangErrorSchema).optional(),
    hreflang_complete: z
      .boolean()
      .optional()
      .describe('False if the site has too many hreflang annotations to check them all.'),
    unread_count: z.int().optional().describe('The number of pages whose links are unknown.'),
    unread: z.array(unreadPageSchema).optional().describe('Up to 1,000 of those pages.'),
    sitemaps_finished: z
      .boolean()
      .optional()
      .describe('A deadline, a stop or `limit` did not interrupt the reading of the sitemaps.'),
    alternates: z
      .array(z.string())
      .optional()
      .describe('Links with the source `sitemap` that are hreflang alternates, and not entries.'),
    unlinked: z.array(z.string()).describe('Sitemap entries that no fetched page links to.'),
    disallowed: z
      .array(z.string())
      .describe('Sitemap entries that robots.txt disallows for Googlebot.'),
    other_disallowed: z
      .array(z.string())
      .optional()
      .describe('Other links, and sitemaps, that robots.txt disallows for Googlebot.'),
    repeated: z
      .array(
        z.object({ url: z.string(), sitemaps: z.array(z.string()) }).meta({ id: 'RepeatedEntry' }),
      )
      .describe('Entries that are in more than one sitemap.'),
    breaches: z
      .array(
        z
          .object({
            sitemap: z.string(),
            kind: z.enum(SITEMAP_VIOLATIONS),
            count: z.int(),
            examples: z.array(z.string()),
          })
          .meta({ id: 'SitemapViolation' }),
      )
      .describe('Violations of the sitemap protocol, other than of its size limits.'),
  })
  .meta({ id: 'Evidence' });

/** Crawl data that has no field in `Link`. Only an audit populates more than `broken_links`. */
export type Evidence = z.infer<typeof evidenceSchema>;
