import { type WebhookState } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';

/** Formats a webhook's URL, delivery status and last error on separate lines. */
export function describeWebhook({
  url,
  status,
  attempts,
  last_error: lastError,
}: WebhookState): string {
  const state = {
    waiting: 'Not called yet',
    pending: `Being delivered, ${formatCount(attempts, 'attempt')} so far`,
    delivered: 'Delivered',
    failed: `Failed after ${formatCount(attempts, 'attempt')}`,
  }[status];
  return [url, state, status === 'delivered' ? null : lastError].filter(Boolean).join('\n');
}
