import type { Database } from '../database/connect.ts';
import { INT } from '../database/sql-types.ts';

/**
 * SQL for the highest slot that a long crawl may take in a row of `workspaces`: a quarter of the
 * slots, rounded up. A workspace with one slot keeps it for other runs, and has slot 0 for a crawl.
 */
export function buildLastCrawlSlot(db: Database, defaultConcurrency: number) {
  return db.raw.sql`(
    SELECT least((slots + 3) / 4, slots - 1)
    FROM coalesce(concurrency, ${defaultConcurrency}::int) AS slots
  )`.returns(INT);
}
