import { DEFAULT_SERVER_LIMITS, LIMIT_SETTINGS, MAX_TIMER_MS } from '@mapmill/contracts';
import {
  defineInteger,
  defineList,
  type Setting,
  type SettingsOf,
  type SharedSettings,
} from '@mapmill/contracts/settings';
import * as z from 'zod';

const MAX_TIMEOUT_MS = Math.floor(MAX_TIMER_MS / 2);

const bootstrapKeySchema = z
  .string()
  .min(24)
  .max(500)
  .regex(/^[!-~]*$/, 'must be ASCII without spaces');

// `URL.origin` is "null" for the custom schemes of browser extensions and desktop apps.
const originSchema = z
  .string()
  .refine(
    (origin) => /^[a-z][a-z\d+.-]*:\/\/[^/?#@*]+\/?$/i.test(origin) && URL.canParse(origin),
    'must be origins such as https://app.example.com, separated by commas',
  )
  .transform((origin) => {
    const { protocol, host } = new URL(origin);
    return `${protocol}//${host}`.toLowerCase();
  });

export const API_SETTINGS = {
  host: ['MAPMILL_HOST', z.string().default('127.0.0.1')],
  port: ['MAPMILL_PORT', defineInteger(3000, 0, 65_535)],
  bootstrapKey: ['MAPMILL_BOOTSTRAP_KEY', bootstrapKeySchema.optional()],
  maxLimit: [LIMIT_SETTINGS.maxLimit, defineInteger(DEFAULT_SERVER_LIMITS.maxLimit, 1, 5_000_000)],
  maxTimeoutMs: [
    LIMIT_SETTINGS.maxTimeoutMs,
    defineInteger(DEFAULT_SERVER_LIMITS.maxTimeoutMs, 1000, MAX_TIMEOUT_MS),
  ],
  maxCrawlTimeoutMs: [
    LIMIT_SETTINGS.maxCrawlTimeoutMs,
    defineInteger(DEFAULT_SERVER_LIMITS.maxCrawlTimeoutMs, 1000, MAX_TIMEOUT_MS),
  ],
  maxSitemaps: [LIMIT_SETTINGS.maxSitemaps, defineInteger(DEFAULT_SERVER_LIMITS.maxSitemaps, 1)],
  maxSitemapBytes: [
    LIMIT_SETTINGS.maxSitemapBytes,
    defineInteger(DEFAULT_SERVER_LIMITS.maxSitemapBytes, 1),
  ],
  maxPages: [LIMIT_SETTINGS.maxPages, defineInteger(DEFAULT_SERVER_LIMITS.maxPages, 1)],
  syncWaitMs: ['MAPMILL_SYNC_WAIT_MS', defineInteger(55_000, 0)],
  maxTasks: ['MAPMILL_MAX_TASKS', defineInteger(100, 1)],
  requestsPerMinute: ['MAPMILL_RATE_LIMIT', defineInteger(30_000, 1)],
  mcpOrigins: ['MAPMILL_MCP_ORIGINS', defineList(originSchema)],
  listenPingMs: ['MAPMILL_LISTEN_PING_MS', defineInteger(2000, 50)],
} as const satisfies Record<string, Setting>;

export type ApiSettings = SharedSettings & SettingsOf<typeof API_SETTINGS>;
