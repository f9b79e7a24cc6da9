export type { CheckStream } from './check/check-stream.ts';
export type {
  CheckCallOptions,
  AuditCallOptions,
  CrawlerClientOptions,
  MapCallOptions,
} from './client-options.ts';
export { CrawlerClient } from './crawler-client.ts';
export type { BrowserOptions } from './download/browser/browser-options.ts';
export type { Checkpoint, LogChunks, ResumedRun } from './download/log/log-options.ts';
export type { BudgetOptions } from './state/budget.ts';
export type { MapStream } from './map-stream.ts';
export { parseSitemapLocs } from './check/sitemap-locs.ts';
