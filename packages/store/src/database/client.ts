import pg from 'pg';
import { parseUrlParameters } from './url-parameters.ts';

const DEFAULT_CONNECT_TIMEOUT_SECONDS = 4;

/** A client that applies the URL's `channel_binding`, which pg ignores. */
export class PostgresClient extends pg.Client {
  constructor(config: pg.ClientConfig = {}) {
    const mode = parseUrlParameters(config.connectionString ?? '').get('channel_binding');
    super({ ...config, enableChannelBinding: mode === 'prefer' || mode === 'require' });
    if (mode === 'require') requireChannelBinding(this.connection);
  }
}

/** The configuration of every client and pool. It applies `connect_timeout`, which pg ignores. */
export function buildConnectionConfig(connectionString: string): pg.PoolConfig {
  const seconds = parseUrlParameters(connectionString).get('connect_timeout');
  return {
    connectionString,
    // As in libpq, zero or a negative value disables the timeout.
    connectionTimeoutMillis: Math.max(0, Number(seconds ?? DEFAULT_CONNECT_TIMEOUT_SECONDS)) * 1000,
    keepAlive: true,
    Client: PostgresClient,
  };
}

// These listeners run before pg's, so the password is never sent by a weaker method.
function requireChannelBinding(connection: pg.Connection): void {
  let isBound = false;
  function reject(): void {
    // The same packet may already contain ReadyForQuery.
    connection.removeAllListeners('readyForQuery');
    const message =
      'channel_binding=require needs TLS and SCRAM-SHA-256-PLUS authentication, which the server did not offer.';
    connection.emit('error', new Error(message));
    connection.stream.destroy();
  }
  connection.once('authenticationCleartextPassword', reject);
  connection.once('authenticationMD5Password', reject);
  connection.once('authenticationSASL', ({ mechanisms }: { mechanisms: string[] }) => {
    if (!mechanisms.includes('SCRAM-SHA-256-PLUS')) reject();
  });
  // pg verifies the server's signature in this message.
  connection.once('authenticationSASLFinal', () => (isBound = true));
  connection.once('authenticationOk', () => isBound || reject());
}

/** Runs `action` on a dedicated connection, for statements that need one session. */
export async function withClient<Result>(
  connectionString: string,
  action: (client: pg.Client) => Promise<Result>,
): Promise<Result> {
  const client = new PostgresClient(buildConnectionConfig(connectionString));
  // The 'error' event has the reason why an idle connection closed; the next query's error does not.
  let connectionError: Error | undefined;
  client.on('error', (error) => (connectionError ??= error));
  try {
    await client.connect();
    return await action(client);
  } catch (error) {
    throw connectionError ?? error;
  } finally {
    await client.end();
  }
}
