import { unescape } from 'node:querystring';
import { VERSION } from '@mapmill/contracts';
import type { Delivery } from '@mapmill/store';
import { Webhook } from 'standardwebhooks';

/** Builds the URL and the headers of a delivery. The URL's userinfo becomes Basic authentication. */
export function buildWebhookRequest(delivery: Delivery, body: string, now: Date) {
  const { id, secret, previousSecret } = delivery;
  const secrets = previousSecret ? [secret, previousSecret] : [secret];
  const headers: Record<string, string> = {
    'content-type': 'application/json',
    'user-agent': `mapmill/${VERSION}`,
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
    'webhook-signature': secrets.map((key) => new Webhook(key).sign(id, now, body)).join(' '),
  };

  const url = new URL(delivery.url);
  if (url.username || url.password) {
    // Unlike `decodeURIComponent`, `unescape` accepts a bare "%".
    const credentials = `${unescape(url.username)}:${unescape(url.password)}`;
    headers['authorization'] = `Basic ${Buffer.from(credentials).toString('base64')}`;
    url.username = '';
    url.password = '';
  }
  return { url, headers };
}
