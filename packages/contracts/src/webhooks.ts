import * as z from 'zod';
import { tryParseSeed } from './seed.ts';

const USERINFO = /(?<=^https?:\/\/)[^/\\?#\p{Cc}\p{Cs}]{0,2048}@/iu;

export const webhookRequestSchema = z
  .strictObject({
    url: z
      .string()
      .trim()
      .superRefine((url, context) => {
        const parsed = /^https?:\/\//i.test(url)
          ? tryParseSeed(url.replace(USERINFO, ''))
          : { problem: 'must start with http:// or https://' };
        if ('problem' in parsed) context.addIssue({ code: 'custom', message: parsed.problem });
      })
      .describe('Credentials in the URL are sent as Basic authentication.'),
  })
  .meta({ id: 'WebhookRequest' });

export const webhookStateSchema = z
  .object({
    url: z.string().describe('Without `runs:write`, the credentials, path and query are hidden.'),
    status: z
      .enum(['waiting', 'pending', 'delivered', 'failed'])
      .describe(
        '`waiting` until there is an event, then `pending` until it is delivered or the attempts are exhausted.',
      ),
    attempts: z.int(),
    last_status_code: z.int().nullable(),
    last_error: z.string().nullable(),
    next_attempt_at: z.iso.datetime().nullable(),
    delivered_at: z.iso.datetime().nullable(),
  })
  .meta({ id: 'WebhookState' });

/** The state of a webhook's delivery. */
export type WebhookState = z.infer<typeof webhookStateSchema>;

export const webhookSecretSchema = z
  .object({
    secret: z.string().describe("The workspace's Standard Webhooks signing secret."),
  })
  .meta({ id: 'WebhookSecret' });

export type WebhookSecret = z.infer<typeof webhookSecretSchema>;
