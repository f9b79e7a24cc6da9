import * as z from 'zod';
import { SITEMAP_VIOLATIONS } from './diagnostic-codes.ts';
import { hreflangReasonSchema, inlinksSchema, unreadPageSchema } from './evidence.ts';
import { truncatedBySchema } from './map-result.ts';

/** In descending order of severity. */
export const SEVERITIES = ['error', 'warning', 'notice'] as const;

export type Severity = (typeof SEVERITIES)[number];

/** The closed set of `findings[].kind`. docs/audit.md explains each. */
export const FINDING_KINDS = [
  'dead_entry',
  'redirected_entry',
  'noindex_entry',
  'non_canonical_entry',
  'disallowed_entry',
  'invalid_entry',
  'off_site_entry',
  'in_multiple_sitemaps',
  'missing_from_sitemap',
  'orphan',
  'broken_link',
  'soft_404',
  'redirect_chain',
  'no_sitemap',
  'unreadable_sitemap',
  'too_many_entries',
  'sitemap_too_large',
  ...SITEMAP_VIOLATIONS,
] as const;

export type FindingKind = (typeof FINDING_KINDS)[number];

const findingKindSchema = z.enum(FINDING_KINDS).meta({ id: 'FindingKind' });

const findingUrlSchema = z
  .object({
    url: z
      .string()
      .describe('The URL of the page, or of the sitemap if the finding is about the document.'),
    detail: z.string().optional().describe('A human-readable description of the occurrence.'),
    status_code: z.int().optional(),
    found_on: z.string().optional().describe('The first page that links to it.'),
    redirects_to: z.string().optional(),
    canonical: z.string().optional(),
    sitemaps: z.array(z.string()).optional().describe('The sitemaps that list it.'),
    reason: hreflangReasonSchema.optional().describe('Set for an `hreflang_error`.'),
    count: z
      .int()
      .optional()
      .describe('The number of occurrences, if the URL is a sitemap or site.'),
    ...inlinksSchema.partial().shape,
  })
  .meta({ id: 'FindingUrl' });

/** One URL that a finding applies to. */
export type FindingUrl = z.infer<typeof findingUrlSchema>;

const findingSchema = z
  .object({
    kind: findingKindSchema,
    severity: z.enum(SEVERITIES),
    title: z.string(),
    count: z.int().describe('The number of occurrences. One sitemap can contain several.'),
    urls: z.array(findingUrlSchema),
  })
  .meta({ id: 'Finding' });

/** All occurrences of one `FindingKind`. */
export type Finding = z.infer<typeof findingSchema>;

export const auditSchema = z
  .object({
    url: z.string(),
    total: z.int().describe('The number of URLs in the map.'),
    in_sitemaps: z.int().describe('The number of those URLs that a sitemap lists.'),
    checked: z.int().describe('The number of those URLs that were fetched.'),
    complete: z.boolean().describe('The map is complete, and no finding is withheld.'),
    truncated: z.boolean().describe('The audit ended before it had read the entire site.'),
    truncated_by: z
      .enum([...truncatedBySchema.options, 'stopped', 'robots'])
      .nullable()
      .describe('As in a map, or `stopped`, or `robots` if robots.txt disallows the seed page.'),
    findings: z.array(findingSchema).describe('In descending order of severity.'),
    withheld: z
      .array(
        z
          .object({ kind: findingKindSchema, title: z.string(), reason: z.string() })
          .meta({ id: 'WithheldFinding' }),
      )
      .describe('The finding kinds that the map has too little data to evaluate.'),
    unread_count: z.int().describe('The number of pages that could not be read.'),
    unread: z.array(unreadPageSchema).describe('Up to 1,000 of those pages.'),
    known_count: z
      .int()
      .optional()
      .describe(
        'With a baseline: the number of occurrences that were omitted because it has them.',
      ),
    warning: z.string().optional().describe('The reason why `findings` may be incomplete.'),
  })
  .meta({ id: 'Audit' });

/** The findings about a site's sitemaps and links, derived from a map. */
export type Audit = z.infer<typeof auditSchema>;

export const auditQuerySchema = z.strictObject({
  format: z.enum(['json', 'csv', 'junit']).meta({ id: 'AuditFormat' }).default('json'),
  kind: z
    .enum(FINDING_KINDS)
    .optional()
    .describe('With `json` and `csv`: return only the finding of this kind.'),
});

export type AuditFormat = z.output<typeof auditQuerySchema>['format'];

/** The fields of an audit that a comparison needs. Other versions may have other kinds. */
export const auditBaselineSchema = z.object({
  url: z.url(),
  findings: z.array(z.object({ kind: z.string(), urls: z.array(findingUrlSchema) })),
});

/** An earlier audit, whose findings are known. */
export type AuditBaseline = z.infer<typeof auditBaselineSchema>;
