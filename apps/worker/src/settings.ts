import {
  defineInteger,
  MAP_SETTINGS,
  SHARED_SETTINGS,
  type Setting,
  type SettingsOf,
} from '@mapmill/contracts/settings';
import * as z from 'zod';

/** The settings of a worker. */
export const WORKER_SETTINGS = {
  ...SHARED_SETTINGS,
  ...MAP_SETTINGS,

  /** The CDP URL of a running browser, used instead of launching one. */
  browserEndpoint: [
    'MAPMILL_BROWSER_ENDPOINT',
    z.url({ protocol: /^(?:ws|http)s?$/, error: 'must be a ws:// or http:// URL' }).optional(),
  ],
  /** A server renders untrusted pages, so Chromium's sandbox is required by default. */
  browserSandbox: ['MAPMILL_BROWSER_SANDBOX', MAP_SETTINGS.browserSandbox[1].default('required')],

  /** The maximum number of concurrent runs in one worker process. */
  workerConcurrency: ['MAPMILL_WORKER_CONCURRENCY', defineInteger(1024, 1, 10_000)],
  /** The maximum number of long crawls among those runs, and at most half of them. */
  workerCrawls: ['MAPMILL_WORKER_CRAWLS', defineInteger(128, 1, 10_000)],
  /** The number of fetched and queued pages above which a worker suspends long crawls. */
  workerCrawlPages: ['MAPMILL_WORKER_CRAWL_PAGES', defineInteger(300_000, 1)],
  /** The number of active requests at which a worker stops prefetching and taking jobs. */
  workerSockets: ['MAPMILL_WORKER_SOCKETS', defineInteger(1024, 1)],
  /** The same limit for prefetched data, in MiB. At four times this memory usage, new runs wait. */
  workerBufferMib: ['MAPMILL_WORKER_BUFFER_MIB', defineInteger(64, 1)],

  /** The lease duration. A worker renews its leases five times in this period. */
  leaseMs: ['MAPMILL_LEASE_MS', defineInteger(10_000, 500, 3_600_000)],
  /** The polling interval for expired leases, unqueued runs and due webhooks. */
  sweepMs: ['MAPMILL_SWEEP_MS', defineInteger(2000, 50, 60_000)],
  /** The grace period at shutdown, after which unfinished runs are released. */
  shutdownGraceMs: ['MAPMILL_SHUTDOWN_GRACE_MS', defineInteger(2000, 0, 3_600_000)],

  /** The timeout of a webhook request. */
  webhookTimeoutMs: ['MAPMILL_WEBHOOK_TIMEOUT_MS', defineInteger(15_000, 100, 300_000)],
  /** The delay after the first failed delivery. It triples with each attempt, up to 6 hours. */
  webhookRetryMs: ['MAPMILL_WEBHOOK_RETRY_MS', defineInteger(5000, 1)],
  /** The maximum number of delivery attempts. */
  webhookAttempts: ['MAPMILL_WEBHOOK_ATTEMPTS', defineInteger(12, 1, 100)],

  /** The number of days for which an ended run is retained. 0 disables deletion. */
  retentionDays: ['MAPMILL_RETENTION_DAYS', defineInteger(0, 0, 36_500)],
} as const satisfies Record<string, Setting>;

export type WorkerSettings = SettingsOf<typeof WORKER_SETTINGS>;

/** A lease outlasts four missed heartbeats. */
export const getHeartbeatIntervalMs = ({ leaseMs }: WorkerSettings): number =>
  Math.round(leaseMs / 5);
