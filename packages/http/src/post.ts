import { MapmillError } from '@mapmill/contracts';
import type { AddressGuard } from './address-guard.ts';
import { FetchError } from './fetch-error.ts';
import { parseRetryAfterMs } from './retries.ts';
import { Transport } from './transport.ts';

export interface PostOptions {
  guard: AddressGuard;
  headers: Record<string, string>;
  body: string;
  timeoutMs: number;
}

/**
 * Sends one POST behind the guard and returns its status and `Retry-After`. It follows no redirect,
 * never retries and reads none of the response's body. Rejects with `ADDRESS_BLOCKED`, or with a
 * `FetchError`.
 */
export async function postGuarded(
  target: string | URL,
  options: PostOptions,
): Promise<{ statusCode: number; retryAfterMs: number | undefined }> {
  const { guard, headers, body, timeoutMs } = options;
  const url = new URL(target);
  const transport = new Transport({ guard, proxy: undefined, proxyResolvesNames: false });
  try {
    const { statusCode = 0, headers: responseHeaders } = await transport.send(url, {
      method: 'POST',
      headers,
      body: Buffer.from(body),
      timeoutMs,
    }).response;
    return { statusCode, retryAfterMs: parseRetryAfterMs(responseHeaders['retry-after']) };
  } catch (error) {
    const isBlocked = error instanceof FetchError && error.kind === 'blocked';
    throw isBlocked ? new MapmillError('ADDRESS_BLOCKED', `${error.message}.`) : error;
  } finally {
    transport.close(new FetchError('closed', 'the response was discarded'));
  }
}
