import type { Session } from '@mapmill/contracts';
import type { CallOptions, Transport } from './transport.ts';

/**
 * `client.session`: the cookie session of a page that the server itself serves. Writes must carry
 * its `csrf_token` in the `CSRF_HEADER`, through the client's `headers` option.
 */
export class CookieSession {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  get({ signal }: CallOptions = {}): Promise<Session> {
    return this.#transport.requestJson({ method: 'GET', path: '/session', signal });
  }

  signIn(apiKey: string, { signal }: CallOptions = {}): Promise<Session> {
    const body = { api_key: apiKey };
    return this.#transport.requestJson({ method: 'POST', path: '/session', body, signal });
  }

  async signOut({ signal }: CallOptions = {}): Promise<void> {
    await this.#transport.requestJson({ method: 'DELETE', path: '/session', signal });
  }
}
