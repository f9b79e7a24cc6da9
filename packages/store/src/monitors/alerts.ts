import type { DiagnosticCode, MapSummary } from '@mapmill/contracts';
import type { Database } from '../database/connect.ts';

/** Diagnostics of unread documents and of limits. Errors of single pages are too frequent. */
const ALERT_CODES = new Set<DiagnosticCode>([
  'sitemap_not_found',
  'sitemap_failed',
  'sitemap_unrecognized',
  'sitemap_cut_off',
  'sitemap_too_large',
  'sitemap_disallowed',
  'sitemap_incomplete',
  'entries_lost',
  'inventory_failed',
  'inventory_incomplete',
  'too_many_sitemaps',
  'sitemaps_too_deep',
  'too_many_pages',
  'limit_reached',
  'deadline_reached',
]);

/**
 * Returns the URL of each document that a run could not read completely, and the code of each limit
 * that it reached. An incomplete site sends `monitor.failing` only for an alert that its previous
 * map did not have, so a permanent error neither repeats the event nor hides another error.
 */
export async function readAlerts(db: Database, runId: string): Promise<string[]> {
  const run = await db.orm.public.Run.where({ id: runId }).select('summary').first();
  const diagnostics = (run?.summary as MapSummary | null | undefined)?.diagnostics ?? [];
  return diagnostics
    .filter(({ code }) => ALERT_CODES.has(code))
    .map(({ code, url }) => url ?? code);
}
