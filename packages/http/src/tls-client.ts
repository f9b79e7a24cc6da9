import type { ConnectionOptions, SecureContext, TLSSocket } from 'node:tls';
import { dial, getDefaultTlsContext, startTls, waitForTls, type DialContext } from './dial.ts';
import { getErrorCode } from './fetch-error.ts';
import type { Download } from './issuer-chain.ts';

const MISSING_ISSUER = /^UNABLE_TO_(?:VERIFY_LEAF_SIGNATURE|GET_ISSUER_CERT_LOCALLY)$/;

/** Opens TLS connections to one origin. It resumes sessions and fetches missing intermediates. */
export class TlsClient {
  readonly #origin: URL;
  readonly #download: Download;
  readonly #options: ConnectionOptions = {};
  #issuerContext: Promise<SecureContext | undefined> | undefined;

  constructor(origin: URL, download: Download) {
    this.#origin = origin;
    this.#download = download;
    // Loads the trusted roots during the DNS lookup and the TCP handshake.
    setImmediate(getDefaultTlsContext);
  }

  async connect(context: DialContext): Promise<TLSSocket> {
    const hadIssuers = this.#options.secureContext !== undefined;
    try {
      return await this.#performHandshake(context);
    } catch (error) {
      if (hadIssuers || !MISSING_ISSUER.test(getErrorCode(error) ?? '')) throw error;
      this.#options.secureContext = await (this.#issuerContext ??= this.#fetchIssuers(context));
      if (!this.#options.secureContext) throw error;
      return this.#performHandshake(context);
    }
  }

  async #performHandshake(context: DialContext): Promise<TLSSocket> {
    const socket = startTls(await dial(this.#origin, context), this.#origin, this.#options);
    socket.on('session', (session: Buffer) => (this.#options.session = session));
    return waitForTls(socket, context.signal);
  }

  /** Node closes a connection that fails verification, so a second one reads the certificate. */
  async #fetchIssuers(context: DialContext): Promise<SecureContext | undefined> {
    const { createIssuerContext } = await import('./issuer-chain.ts');
    try {
      const socket = await dial(this.#origin, context);
      const probe = startTls(socket, this.#origin, { rejectUnauthorized: false });
      const leaf = (await waitForTls(probe, context.signal)).getPeerX509Certificate();
      probe.destroy();
      return leaf && (await createIssuerContext(leaf, this.#download));
    } catch {
      // A later request may try again. This one reports the certificate error.
      this.#issuerContext = undefined;
      return undefined;
    }
  }
}
