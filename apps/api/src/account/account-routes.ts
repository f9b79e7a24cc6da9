import {
  accountSchema,
  creditsSchema,
  pageQuerySchema,
  webhookSecretSchema,
} from '@mapmill/contracts';
import { findKey, findWorkspace, readCredits } from '@mapmill/store';
import { defineRoute, type Route } from '../http/route.ts';
import type { Services } from '../services.ts';

const ACCOUNT = { method: 'get', access: 'any key', tag: 'Account' } satisfies Partial<Route>;

export function createAccountRoutes({ db, settings }: Services): Route[] {
  return [
    defineRoute({
      ...ACCOUNT,
      operation: 'getAccount',
      path: '/api/v1/account',
      summary: "Describe the key, its workspace and the server's limits",
      responses: { 200: accountSchema },
      async handle({ caller }) {
        const [workspace, key] = await Promise.all([
          findWorkspace(db, { id: caller.workspaceId }),
          findKey(db, { id: caller.keyId }),
        ]);
        return {
          workspace: {
            id: caller.workspaceId,
            name: workspace?.name,
            default_proxy_plan: caller.defaultProxyPlan,
          },
          key,
          limits: {
            max_limit: settings.maxLimit,
            max_timeout: settings.maxTimeoutMs,
            max_crawl_timeout: settings.maxCrawlTimeoutMs,
            max_sitemaps: settings.maxSitemaps,
            max_sitemap_bytes: settings.maxSitemapBytes,
            max_pages: settings.maxPages,
          },
          proxy_plans: settings.proxyPlans.map(({ name, multiplier }) => ({ name, multiplier })),
        };
      },
    }),
    defineRoute({
      ...ACCOUNT,
      operation: 'getCredits',
      path: '/api/v1/credits',
      summary: "Get the workspace's balance, usage and ledger",
      query: pageQuerySchema,
      responses: { 200: creditsSchema },
      handle: ({ caller, query }) => readCredits(db, caller.workspaceId, query),
    }),
    defineRoute({
      ...ACCOUNT,
      operation: 'getWebhookSecret',
      path: '/api/v1/webhook-secret',
      access: 'runs:write',
      summary: "Get the secret that signs the workspace's webhooks",
      responses: { 200: webhookSecretSchema },
      async handle({ caller }) {
        const workspace = await findWorkspace(db, { id: caller.workspaceId });
        return { secret: workspace?.webhookSecret };
      },
    }),
  ];
}
