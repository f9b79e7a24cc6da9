import { HIDDEN_HEADER_VALUE, type WebhookState } from '@mapmill/contracts';
import type { Caller } from '@mapmill/store';

/**
 * Reduces `resource.webhook.url` to its origin unless `caller` has `runs:write`, the scope that sets
 * webhooks and reads their secret. The userinfo, the path and the query can each contain a token.
 */
export function redactWebhook<Resource extends { webhook: WebhookState | null }>(
  resource: Resource,
  caller: Caller,
): Resource {
  const { webhook } = resource;
  if (!webhook || caller.scopes.includes('runs:write')) return resource;
  const { origin, href } = new URL(webhook.url);
  if (href === `${origin}/`) return resource;
  return { ...resource, webhook: { ...webhook, url: `${origin}/${HIDDEN_HEADER_VALUE}` } };
}
