import * as z from 'zod';
import { BASIC_PLAN, proxyPlanSchema, type ProxyPlan } from '../proxy-plans.ts';
import { defineInteger, defineJson, type Setting, type SettingsOf } from './setting.ts';

const proxyPlansSchema = z
  .array(proxyPlanSchema)
  .refine(
    (plans) => new Set(plans.map((plan) => plan.name.toLowerCase())).size === plans.length,
    'must not contain duplicate plan names',
  )
  .transform((plans): ProxyPlan[] =>
    plans.some((plan) => plan.name.toLowerCase() === 'basic') ? plans : [BASIC_PLAN, ...plans],
  );

const postgresUrlSchema = z.string().regex(/^postgres(?:ql)?:\/\//, 'must be a postgres:// URL');

/** The settings of every server process and admin command. */
export const SHARED_SETTINGS = {
  databaseUrl: ['DATABASE_URL', postgresUrlSchema.optional()],
  /**
   * A connection to the same database that bypasses a transaction pooler, for session-level
   * features.
   */
  directUrl: ['DIRECT_URL', postgresUrlSchema.optional()],
  redisUrl: [
    'REDIS_URL',
    z.url({ protocol: /^rediss?$/, error: 'must be a redis:// or rediss:// URL' }).optional(),
  ],
  dataDir: ['MAPMILL_DATA_DIR', z.string().default('.mapmill')],
  /** By default, `serve` and its worker together stay within stock PgBouncer's 20 sessions. */
  databasePoolSize: ['MAPMILL_DATABASE_POOL_SIZE', defineInteger(6, 2, 1000)],
  logLevel: [
    'MAPMILL_LOG_LEVEL',
    z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info'),
  ],
  workspaceConcurrency: ['MAPMILL_WORKSPACE_CONCURRENCY', defineInteger(256, 1, 10_000)],
  /** The maximum number of pending runs in a workspace. */
  maxBacklog: ['MAPMILL_MAX_BACKLOG', defineInteger(100_000, 1)],
  proxyPlans: ['MAPMILL_PROXY_PLANS', defineJson(proxyPlansSchema).default([BASIC_PLAN])],
} as const satisfies Record<string, Setting>;

export type SharedSettings = SettingsOf<typeof SHARED_SETTINGS>;
