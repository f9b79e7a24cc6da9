import * as z from 'zod';
import { textSchema } from './map-options.ts';
import { pageFields } from './paging.ts';
import { SCOPES } from './scopes.ts';

export const MAX_NAME_LENGTH = 100;

export const nameSchema = textSchema.trim().min(1).max(MAX_NAME_LENGTH);

const scopeSchema = z.enum(SCOPES).meta({ id: 'Scope' });

export const apiKeySchema = z
  .object({
    id: z.uuid(),
    name: z.string(),
    prefix: z.string().describe('The first characters of the key, which identify it in listings.'),
    scopes: z.array(scopeSchema),
    created_at: z.iso.datetime(),
    revoked_at: z.iso.datetime().nullable(),
  })
  .meta({ id: 'ApiKey' });

/** An API key, without its secret. */
export type ApiKey = z.infer<typeof apiKeySchema>;

export const createKeySchema = z
  .strictObject({
    name: nameSchema,
    scopes: z.array(scopeSchema).min(1).max(20),
  })
  .meta({ id: 'CreateKeyRequest' });

export type CreateKeyRequest = z.input<typeof createKeySchema>;

export const createdKeySchema = apiKeySchema
  .extend({
    key: z.string().describe('The secret. Only this response includes it.'),
  })
  .meta({ id: 'CreatedKey' });

export type CreatedKey = z.infer<typeof createdKeySchema>;

export const keyListSchema = z.object({ keys: z.array(apiKeySchema) }).meta({ id: 'KeyList' });

export type KeyList = z.infer<typeof keyListSchema>;

export const accountSchema = z
  .object({
    workspace: z
      .object({ id: z.uuid(), name: z.string(), default_proxy_plan: z.string() })
      .meta({ id: 'Workspace' }),
    key: apiKeySchema,
    limits: z
      .object({
        max_limit: z.int(),
        max_timeout: z.int(),
        max_crawl_timeout: z.int(),
        max_sitemaps: z.int(),
        max_sitemap_bytes: z.int(),
        max_pages: z.int(),
      })
      .meta({ id: 'AccountLimits' }),
    proxy_plans: z.array(
      z.object({ name: z.string(), multiplier: z.number() }).meta({ id: 'ProxyPlan' }),
    ),
  })
  .meta({ id: 'Account' });

/** The response of `GET /account`: the API key, its workspace and the server's limits. */
export type Account = z.infer<typeof accountSchema>;

export const signInSchema = z
  .strictObject({ api_key: z.string().trim().min(1).max(500) })
  .meta({ id: 'SignInRequest' });

export const sessionSchema = z
  .object({
    csrf_token: z
      .string()
      .nullable()
      .describe('Null when the request has no valid session cookie.'),
  })
  .meta({ id: 'Session' });

/** The dashboard's cookie session. */
export type Session = z.infer<typeof sessionSchema>;

const ledgerEntrySchema = z
  .object({
    kind: z.enum(['grant', 'charge', 'refund']),
    amount: z.number().describe('Negative for a charge, and for a grant that deducts credits.'),
    run_id: z.uuid().nullable(),
    url: z.string().nullable().describe("The run's URL, retained after the run is deleted."),
    run_deleted: z.boolean().describe('True if the run with `run_id` no longer exists.'),
    monitor: z
      .object({
        id: z.uuid(),
        name: z.string().describe('Its name, or else its first site, at the time of the charge.'),
        deleted: z.boolean(),
      })
      .meta({ id: 'LedgerMonitor' })
      .nullable()
      .describe('The monitor whose check started the run.'),
    note: z
      .string()
      .nullable()
      .describe("The operator's note on a grant, or the reason for a refund."),
    created_at: z.iso.datetime(),
  })
  .meta({ id: 'LedgerEntry' });

export type LedgerEntry = z.infer<typeof ledgerEntrySchema>;

export const creditsSchema = z
  .object({
    balance: z.number().nullable().describe('Null while the workspace is unmetered.'),
    usage: z
      .array(
        z
          .object({ date: z.iso.date(), runs: z.int(), credits: z.number() })
          .meta({ id: 'DailyUsage' }),
      )
      .describe('The last 30 days (UTC) that had runs, oldest first, net of refunds.'),
    entries: z.array(ledgerEntrySchema).describe('One page of the ledger, newest first.'),
    ...pageFields,
  })
  .meta({ id: 'Credits' });

/** A workspace's balance, usage and ledger: the response of `GET /credits`. */
export type Credits = z.infer<typeof creditsSchema>;
