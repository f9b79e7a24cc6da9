import {
  auditSchema,
  FINDING_KINDS,
  createValidationError,
  mapOptionFields,
  seedWithCredentialsSchema,
  SEVERITIES,
  type FindingUrl,
} from '@mapmill/contracts';
import { AUDIT_OPTIONS, auditMap } from '@mapmill/results';
import * as z from 'zod';
import { getAuditAdvice } from '../advice.ts';
import {
  buildSizeLimitedResult,
  getNextOffset,
  nextOffsetSchema,
  pagingFields,
  truncateText,
  truncateUrl,
} from '../tool-result.ts';
import {
  defineTool,
  NETWORK_TOOL_ANNOTATIONS,
  mapIdSchema,
  maxPagesSchema,
  timeoutSchema,
} from './tool.ts';

const MAX_INLINKS = 3;
const MAX_UNREAD_PAGES = 3;

const findingUrlSchema = z.object({
  url: z.string(),
  detail: z.string().optional(),
  found_on: z.string().optional(),
  inlink_count: z.int().optional().describe('The number of pages that link to the URL.'),
  inlinks: z
    .array(z.object({ url: z.string(), text: z.string() }))
    .optional()
    .describe('Some of those pages, with the anchor text. Pass `inlinks_of` to list the rest.'),
});

const auditResultSchema = auditSchema
  .pick({
    url: true,
    total: true,
    in_sitemaps: true,
    checked: true,
    complete: true,
    truncated: true,
    truncated_by: true,
    warning: true,
    unread_count: true,
    unread: true,
  })
  .extend({
    map_id: z.string(),
    advice: z.string().nullable().describe('What to do if the map is empty or incomplete.'),
    findings: z
      .array(
        z.object({
          kind: z.enum(FINDING_KINDS),
          severity: z.enum(SEVERITIES),
          title: z.string(),
          count: z.int(),
          urls: z
            .array(findingUrlSchema)
            .describe('One page of the URLs. Pass `kind` to list the rest.'),
        }),
      )
      .describe('In descending order of severity.'),
    withheld: z
      .array(z.object({ kinds: z.array(z.enum(FINDING_KINDS)), reason: z.string() }))
      .describe('Kinds that cannot be evaluated from this map.'),
    next_offset: nextOffsetSchema,
  });

export const auditSiteTool = defineTool({
  name: 'audit_site',
  title: 'Audit a site',
  description:
    "Fetches a site's pages and reports what is wrong with its sitemaps and links: dead, " +
    'redirected or noindex entries, orphans, pages missing from the sitemap, broken links, ' +
    'soft 404s, redirect chains and hreflang errors, with the pages that link to each URL. Give ' +
    '`url` for a new audit, or `map_id` and `kind` to page through a finding of a previous audit.',
  inputSchema: z.strictObject({
    url: seedWithCredentialsSchema.optional().describe('The site, such as https://example.com.'),
    map_id: mapIdSchema.optional(),
    kind: z.enum(FINDING_KINDS).optional().describe('List only this finding.'),
    inlinks_of: z
      .string()
      .optional()
      .describe('List only this URL of the findings, and page through its inlinks.'),
    excludePaths: mapOptionFields.excludePaths,
    maxPages: maxPagesSchema,
    timeout: timeoutSchema,
    ...pagingFields,
  }),
  outputSchema: auditResultSchema,
  annotations: NETWORK_TOOL_ANNOTATIONS,
  async run(input, context) {
    const {
      url,
      map_id: id,
      kind,
      inlinks_of: targetUrl,
      offset,
      excludePaths,
      maxPages,
      timeout,
    } = input;
    if (!url === !id) {
      throw createValidationError([
        { field: 'url', message: 'pass exactly one of `url` and `map_id`' },
      ]);
    }
    const options = { ...AUDIT_OPTIONS, excludePaths, maxPages, timeout };
    const map = await (url ? context.map(url, options) : context.backend.read(id ?? ''));
    const {
      findings: all,
      withheld,
      unread,
      ...audit
    } = await context.backend.inMemory(() => auditMap(map));
    const findings = all
      .filter((finding) => !kind || finding.kind === kind)
      .map((finding) => ({
        ...finding,
        urls: finding.urls.filter((found) => !targetUrl || found.url === targetUrl),
      }))
      .filter(({ urls }) => urls.length > 0);
    const pagedLists = findings.flatMap(({ urls }): unknown[][] =>
      targetUrl ? urls.map(({ inlinks = [] }) => inlinks) : [urls],
    );
    const maxListLength = Math.max(0, ...pagedLists.map((list) => list.length));

    // With many findings and long URLs, one URL per finding may not fit, so `items === 1` means one
    // URL in total.
    const limit = input.limit + 1;
    return buildSizeLimitedResult(
      { ...input, limit },
      (items): z.infer<typeof auditResultSchema> => {
        const countIn = (index: number): number => (items === 1 && index === 0 ? 1 : items - 1);
        return {
          map_id: map.id,
          ...audit,
          url: truncateUrl(audit.url),
          warning: truncateText(audit.warning, 400),
          advice: getAuditAdvice(map),
          findings: findings.map((finding, index) => ({
            ...finding,
            urls: targetUrl
              ? finding.urls.map((found) => toOutputFindingUrl(found, offset, countIn(index)))
              : finding.urls
                  .slice(offset, offset + countIn(index))
                  .map((found) => toOutputFindingUrl(found, 0, Math.min(MAX_INLINKS, items - 1))),
          })),
          withheld: [...Map.groupBy(withheld, ({ reason }) => reason)].map(([reason, group]) => ({
            kinds: group.map((finding) => finding.kind),
            reason: truncateText(reason, 200),
          })),
          unread: unread.slice(0, Math.min(MAX_UNREAD_PAGES, items - 1)).map((page) => ({
            url: truncateUrl(page.url),
            detail: truncateText(page.detail, 200),
          })),
          next_offset: getNextOffset(offset + countIn(0), maxListLength),
        };
      },
    );
  },
});

function toOutputFindingUrl(
  { url, detail, found_on, inlink_count, inlinks }: FindingUrl,
  inlinkOffset: number,
  maxInlinks: number,
): z.infer<typeof findingUrlSchema> {
  return {
    url: truncateUrl(url),
    detail: truncateText(detail, 200),
    found_on: truncateText(found_on, 500),
    inlink_count,
    inlinks: inlinks
      ?.slice(inlinkOffset, inlinkOffset + maxInlinks)
      .map((inlink) => ({ url: truncateUrl(inlink.url), text: truncateText(inlink.text, 100) })),
  };
}
