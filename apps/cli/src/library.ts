export type { CheckedUrl, CheckOutcome, CheckProgress, CheckSummary } from '@mapmill/contracts';
export { CrawlerClient } from '@mapmill/crawler';
export type {
  AuditCallOptions,
  CheckCallOptions,
  CheckStream,
  CrawlerClientOptions,
  MapCallOptions,
  MapStream,
} from '@mapmill/crawler';
export * from '@mapmill/sdk';
