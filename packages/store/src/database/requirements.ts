// Startup checks of the connection. If one is unmet, accepted runs would hang or fail.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { withClient } from './client.ts';

const NOTIFY_TIMEOUT_MS = 4000;

/** A pooler in transaction mode accepts LISTEN and session locks, and then does not honour them. */
export function requireSession(connectionString: string): Promise<void> {
  const channel = `mapmill_probe_${randomBytes(8).toString('hex')}`;
  return withClient(connectionString, async (listener) => {
    await listener.query(`LISTEN ${channel}`);
    const timeout = new AbortController();
    const notification = once(listener, 'notification', { signal: timeout.signal });
    notification.catch(() => {});
    await withClient(connectionString, (sender) => sender.query(`NOTIFY ${channel}`));

    const timer = setTimeout(() => timeout.abort(), NOTIFY_TIMEOUT_MS);
    try {
      await notification;
    } catch (error) {
      if (!timeout.signal.aborted) throw error;
      throw new Error(
        'LISTEN does not work on this connection, as behind a pooler in transaction mode. ' +
          'Set DIRECT_URL to Postgres itself, or to a pooler in session mode.',
      );
    } finally {
      clearTimeout(timer);
      await listener.query(`UNLISTEN ${channel}`);
    }
  });
}

/** Prisma puts the tables in `public`, and raw statements name them without a schema. */
export function requirePublicSchema(connectionString: string): Promise<void> {
  return withClient(connectionString, async (client) => {
    const { rowCount } = await client.query(`SELECT WHERE 'public' = ANY (current_schemas(false))`);
    if (rowCount === 1) return;
    throw new Error('The search_path of this role must include the schema "public".');
  });
}
