import * as z from 'zod';
import { DIAGNOSTIC_CODES, SITEMAP_FORMATS, SITEMAP_OUTCOMES } from './diagnostic-codes.ts';
import { evidenceSchema } from './evidence.ts';

export const linkSchema = z
  .object({
    url: z.string(),
    source: z.enum(['sitemap', 'inventory', 'feed', 'page']),
    title: z.string().optional(),
    lastmod: z.string().optional(),
    changefreq: z.string().optional(),
    priority: z.number().optional(),
    lang: z.string().optional().describe('The language that the site declares for the page.'),
    depth: z.int().optional().describe('With `followLinks`: the link distance from the seed page.'),
    found_on: z
      .string()
      .optional()
      .describe('With `followLinks`: the first page that links to it.'),
    status_code: z
      .int()
      .optional()
      .describe('With `checkPages`: the status of the first response.'),
    error: z.string().optional().describe('With `checkPages`: the reason why the request failed.'),
    redirects_to: z.string().optional(),
    redirect_chain: z
      .array(z.object({ url: z.string(), status_code: z.int() }).meta({ id: 'RedirectHop' }))
      .optional()
      .describe('With `checkPages`: each URL that redirected, starting with this link.'),
    final_status_code: z
      .int()
      .optional()
      .describe('With `checkPages`: the status at the end of `redirect_chain`.'),
    soft_404: z
      .boolean()
      .optional()
      .describe('With `checkPages`: the page does not exist, although its status is not an error.'),
    blocked: z
      .boolean()
      .optional()
      .describe('With `checkPages`: a firewall, login or bot check hid the page.'),
    content_type: z.string().optional(),
    description: z.string().optional(),
    canonical: z.string().optional().describe('The canonical URL, if it identifies another page.'),
    noindex: z.boolean().optional(),
    fingerprint: z.string().optional().describe("A hash of the page's main text."),
  })
  .meta({ id: 'Link' });

/** One page of the site. Optional fields are omitted when unknown. */
export type Link = z.infer<typeof linkSchema>;

const diagnosticSchema = z
  .object({
    code: z.enum(DIAGNOSTIC_CODES),
    message: z.string(),
    url: z.string().optional(),
    count: z.int().optional(),
    hosts: z
      .array(z.string())
      .optional()
      .describe('The hosts that a subdomain diagnostic concerns.'),
    examples: z.array(z.string()).optional().describe('Some of the counted URLs.'),
  })
  .meta({ id: 'Diagnostic' });

/** A machine-readable observation about a map. */
export type Diagnostic = z.infer<typeof diagnosticSchema>;

const sitemapDetailSchema = z
  .object({
    url: z.string(),
    parent: z.string().nullable(),
    format: z.enum(SITEMAP_FORMATS).nullable(),
    status_code: z.int().nullable(),
    entries: z.int(),
    bytes: z.int(),
    outcome: z.enum(SITEMAP_OUTCOMES),
  })
  .meta({ id: 'SitemapDetail' });

/** The result of reading one sitemap document. */
export type SitemapDetail = z.infer<typeof sitemapDetailSchema>;

export const emptyReasonSchema = z
  .enum([
    'page_blocked',
    'page_error',
    'no_links_on_page',
    'no_sitemap',
    'sitemap_no_entries',
    'search_no_match',
    'filtered_out',
    'robots_disallowed',
    'timeout',
  ])
  .meta({ id: 'EmptyReason' });

/** The reason why a map is empty. */
export type EmptyReason = z.infer<typeof emptyReasonSchema>;

export const truncatedBySchema = z
  .enum(['limit', 'timeout', 'sitemaps', 'bytes', 'error', 'depth', 'pages'])
  .meta({ id: 'TruncatedBy' });

/** The cause of a map's truncation. */
export type TruncatedBy = z.infer<typeof truncatedBySchema>;

const coverageSchema = z
  .enum(['links', 'sitemap', 'inventory', 'feed', 'page'])
  .meta({ id: 'Coverage' });

/** The most comprehensive source that a map has read. */
export type Coverage = z.infer<typeof coverageSchema>;

/** The `schema_version` of the results that this release writes. */
export const RESULT_SCHEMA_VERSION = 3;

export const mapResultSchema = z
  .object({
    success: z.literal(true),
    schema_version: z.int().optional().describe('The version of this result format.'),
    url: z.string().describe('The seed after redirects.'),
    links: z.array(linkSchema),
    total: z.int(),
    complete: z
      .boolean()
      .describe('True if the source is sitemaps or followed links, and it was read completely.'),
    coverage: coverageSchema.nullable().describe('The most comprehensive source that was read.'),
    truncated: z.boolean(),
    truncated_by: truncatedBySchema.nullable(),
    warnings: z.array(z.string()),
    diagnostics: z.array(diagnosticSchema),
    sitemaps: z.array(z.string()),
    sitemap_details: z.array(sitemapDetailSchema),
    page_status_code: z.int().nullable(),
    reason: emptyReasonSchema.nullable(),
    selection: z
      .record(z.string(), z.union([z.string(), z.boolean(), z.array(z.string())]))
      .optional()
      .describe('The options that selected these URLs and differ from the defaults.'),
    evidence: evidenceSchema.optional().describe('Set when pages were followed or checked.'),
  })
  .meta({ id: 'MapResult' });

/** The result of a map, including its links. */
export type MapResult = z.infer<typeof mapResultSchema>;

/** A result without its links, which are streamed. */
export type MapSummary = Omit<MapResult, 'links'>;

export const mapProgressSchema = z
  .object({
    links: z.int().describe('Links found so far.'),
    sitemaps_found: z.int(),
    sitemaps_read: z.int(),
    bytes: z.int().describe('Decoded bytes read so far.'),
    pages_found: z.int().optional().describe('Pages queued or fetched, once pages are fetched.'),
    pages_read: z.int().optional(),
    pages_queued: z.int().optional().describe('Pages that were found and not fetched yet.'),
    pages_per_second: z
      .number()
      .optional()
      .describe('The rate of page downloads in the last 30 s.'),
    remaining_ms: z.int().optional().describe('The time that the queued pages need at that rate.'),
    pages_rendered: z.int().optional().describe('Pages of a crawl rendered in a browser, if any.'),
  })
  .meta({ id: 'MapProgress' });

/** The counters of a running map. */
export type MapProgress = z.infer<typeof mapProgressSchema>;
