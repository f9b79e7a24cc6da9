import * as z from 'zod';
import { linkSchema, type Link } from './map-result.ts';

/** The maximum number of links in each run of a diff on the server. */
export const MAX_DIFF_LINKS = 500_000;

/** The maximum number of absent pages that one check requests for a site. */
export const MAX_VERIFIED_PAGES = 1000;
/** The maximum number of unlisted pages that one check requests again for a site. */
export const MAX_REVERIFIED_PAGES = 100;

export const changeReasonSchema = z
  .enum(['lastmod', 'content', 'status'])
  .meta({ id: 'ChangeReason' });

/** What differs in a changed page: its date, its fingerprint, or its status or `noindex`. */
export type ChangeReason = z.infer<typeof changeReasonSchema>;

export const unconfirmedReasonSchema = z
  .enum([
    'not_requested',
    'robots_disallowed',
    'blocked',
    'request_failed',
    'error_status',
    'site_failing',
    'map_incomplete',
  ])
  .meta({ id: 'UnconfirmedReason' });

/** The reason why verification reported no change for a page. docs/monitors.md explains each. */
export type UnconfirmedReason = z.infer<typeof unconfirmedReasonSchema>;

export const movedToSchema = z
  .string()
  .optional()
  .describe('For a removed page: the page that it redirects to.');

export const diffQuerySchema = z.strictObject({
  against: z
    .uuid('must be a UUID')
    .optional()
    .describe(
      'The run to compare with. Defaults to the previous completed run with the same URL and options.',
    ),
});

const mapDiffSchema = z.object({
  added: z.array(linkSchema),
  removed: z
    .array(linkSchema.extend({ moved_to: movedToSchema }).meta({ id: 'RemovedLink' }))
    .describe('Pages whose removal is confirmed, with their current status if it is known.'),
  changed: z.array(
    linkSchema
      .extend({ reason: changeReasonSchema, previous_lastmod: z.string().optional() })
      .meta({ id: 'ChangedLink' }),
  ),
  unconfirmed: z
    .array(linkSchema)
    .describe('Pages that are absent from the current map, but whose removal is not confirmed.'),
  complete: z
    .boolean()
    .describe('True if every removal is confirmed and neither map is truncated.'),
  warning: z
    .string()
    .optional()
    .describe('The reason why `complete` is false or `changed` is unreliable.'),
});

/** The differences between two maps. */
export type MapDiff = z.infer<typeof mapDiffSchema>;

/** A diff whose absent pages were requested. */
export interface VerifiedDiff extends MapDiff {
  /** Pages that are no longer listed, but still respond. */
  unlisted: Link[];
  unconfirmed: (Link & { reason: UnconfirmedReason })[];
}

export const runDiffSchema = mapDiffSchema
  .extend({
    against: z.uuid().describe('The id of the previous run.'),
  })
  .meta({ id: 'RunDiff' });

/** The differences between two runs. */
export type RunDiff = z.infer<typeof runDiffSchema>;
