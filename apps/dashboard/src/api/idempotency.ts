import type { CreateOptions } from '@mapmill/sdk';

/** After this duration, an identical request gets a new idempotency key. */
const KEY_LIFETIME_MS = 60 * 60_000;

/**
 * Sends a request that creates a resource. `operation` is a JSON value that identifies the request.
 */
export type SendOnce = <Result>(
  operation: unknown,
  send: (options: CreateOptions) => Promise<Result>,
) => Promise<Result>;

/**
 * Keeps each operation's idempotency key in `storage` until the request succeeds. A repeated click,
 * or a retry after a lost response or a reload, returns the original resource and is not charged
 * again.
 */
export function createIdempotentSender(
  storage: Pick<Storage, 'getItem' | 'setItem' | 'removeItem'>,
): SendOnce {
  return async (operation, send) => {
    // Hashed because `operation` may contain header values.
    const name = `mapmill.intent.${hashText(JSON.stringify(operation))}`;
    const stored = storage.getItem(name);
    const isFresh = stored !== null && Date.now() - Number.parseInt(stored) < KEY_LIFETIME_MS;
    const idempotencyKey = isFresh ? stored : generateKey();
    storage.setItem(name, idempotencyKey);
    const result = await send({ idempotencyKey });
    storage.removeItem(name);
    return result;
  };
}

/** The key starts with its creation timestamp, which is compared with `KEY_LIFETIME_MS`. */
function generateKey(): string {
  return [Date.now(), ...crypto.getRandomValues(new Uint32Array(3))].join('-');
}

// `crypto.subtle` is unavailable on plain-HTTP origins.
function hashText(text: string): number {
  let sum = 0;
  for (let index = 0; index < text.length; index++)
    sum = (sum * 131 + text.charCodeAt(index)) % (2 ** 45 - 55);
  return sum;
}
