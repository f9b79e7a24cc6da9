import type { CreatedKey, CreateKeyRequest, KeyList } from '@mapmill/contracts';
import { toPathSegment, type CallOptions, type Transport } from './transport.ts';

/** `client.keys`: the workspace's API keys. Needs the `keys:manage` scope. */
export class Keys {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  list({ signal }: CallOptions = {}): Promise<KeyList> {
    return this.#transport.requestJson({ method: 'GET', path: '/keys', signal });
  }

  /**
   * Only this response contains the secret, so the request is not retried if the response is lost.
   */
  create(body: CreateKeyRequest, { signal }: CallOptions = {}): Promise<CreatedKey> {
    const path = '/keys';
    return this.#transport.requestJson({ method: 'POST', path, body, signal, nonIdempotent: true });
  }

  async revoke(id: string, { signal }: CallOptions = {}): Promise<{ success: true }> {
    return this.#transport.requestJson({
      method: 'DELETE',
      path: `/keys/${toPathSegment(id)}`,
      signal,
    });
  }
}
