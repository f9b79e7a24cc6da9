import type { IncomingMessage } from 'node:http';
import { MAX_URL_LENGTH } from '@mapmill/contracts';
import { FetchError } from './fetch-error.ts';

const MAX_REDIRECTS = 10;
const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);

export interface Redirect {
  from: URL;
  to: URL;
  status: number;
  permanent: boolean;
}

/** Returns the redirect in `response`, if any. Throws if it must not be followed. */
export function readRedirect(
  from: URL,
  response: IncomingMessage,
  redirectCount: number,
): Redirect | undefined {
  const { statusCode = 0, headers } = response;
  if (!REDIRECT_STATUSES.has(statusCode) || !headers.location) return undefined;
  if (redirectCount >= MAX_REDIRECTS) {
    throw new FetchError('redirect', `it redirects more than ${MAX_REDIRECTS} times`);
  }

  // Node decodes headers as Latin-1. Percent-encoding preserves the bytes of any encoding.
  const location = headers.location.replace(
    /[\x80-\xff]/g,
    (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`,
  );
  const to = URL.parse(location, from.href);
  if (!to || !/^https?:$/.test(to.protocol) || to.href.length > MAX_URL_LENGTH) {
    throw new FetchError('redirect', 'it redirects to an invalid or non-HTTP URL');
  }
  to.username = '';
  to.password = '';
  return { from, to, status: statusCode, permanent: statusCode === 301 || statusCode === 308 };
}

export interface RequestMessage {
  method?: string | undefined;
  headers?: Record<string, string> | undefined;
  body?: Buffer | undefined;
}

/** Returns the request for the next hop, as the Fetch standard specifies it. */
export function applyRedirect(message: RequestMessage, redirect: Redirect): RequestMessage {
  const { from, to, status } = redirect;
  const becomesGet =
    status === 303 ? message.method !== 'HEAD' : status < 303 && message.method === 'POST';
  const entries = Object.entries(message.headers ?? {})
    .filter(([name]) => !becomesGet || !/^content-/i.test(name))
    .filter(
      ([name]) => from.origin === to.origin || !/^(?:authorization|cookie|host)$/i.test(name),
    );
  const headers = Object.fromEntries(entries);
  return becomesGet ? { headers } : { method: message.method, headers, body: message.body };
}
