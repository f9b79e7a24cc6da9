import postgres, {
  type PostgresClient,
  type PostgresTransactionContext,
} from '@prisma/orm-postgres/runtime';
import { contractFromJson } from '@prisma/orm-postgres/static';
import pg from 'pg';
import type { Contract } from '../../../../prisma/generated/contract.d.ts';
import contractJson from '../../../../prisma/generated/contract.json' with { type: 'json' };
import { buildConnectionConfig } from './client.ts';

const UNRESPONSIVE_TIMEOUT_MS = 20_000;

export type Database = PostgresClient<Contract>;

export type Transaction = PostgresTransactionContext<Contract>;

/** The target of a statement. Inside a transaction, only the transaction may be used. */
export type Queryable = Database | Transaction;

export interface DatabaseConnection {
  db: Database;
  close: () => Promise<void>;
}

/** Opens a pool that connects on first use and reconnects after an outage. */
export function connectDatabase(connectionString: string, poolSize: number): DatabaseConnection {
  const pool = new pg.Pool({
    ...buildConnectionConfig(connectionString),
    max: poolSize,
    // Behind a session-mode pooler, an idle connection blocks another process.
    min: 2,
    idleTimeoutMillis: 5000,
  });
  // pg removes a broken idle connection from the pool, and the next query reports the outage.
  pool.on('error', () => {});
  // The pool removes its listener from a checked-out client before Prisma adds one. An `error` event
  // in between would crash the process.
  pool.on('connect', (client) => client.on('error', () => {}));
  dropUnresponsiveConnections(pool);

  const db = postgres({
    contract: contractFromJson<Contract>(contractJson),
    pg: pool,
    transactionOptions: { timeout: null },
  });
  const hasOwnTimeout = connectionString.includes('idle_in_transaction_session_timeout');
  return {
    db: hasOwnTimeout ? db : withIdleTransactionTimeout(db),
    async close() {
      await db.close();
      await pool.end();
    },
  };
}

/**
 * Prevents a suspended process from holding locks. The timeout is set in each transaction because
 * poolers reject it as a startup parameter, and lose session settings in transaction mode.
 */
function withIdleTransactionTimeout(db: Database): Database {
  const statement = db.raw.sql`SET LOCAL idle_in_transaction_session_timeout = '5s'`
    .affectedCount()
    .build();
  const transaction: Database['transaction'] = (callback, options) =>
    db.transaction(async (tx) => {
      await tx.execute(statement);
      return callback(tx);
    }, options);
  return { ...db, transaction };
}

// pg's `query_timeout` would return the unresponsive connection to the pool.
function dropUnresponsiveConnections(pool: pg.Pool): void {
  const timers = new Map<pg.PoolClient, NodeJS.Timeout>();
  pool.on('acquire', (client) => {
    const destroyConnection = (): void => void client.connection.stream.destroy();
    timers.set(client, setTimeout(destroyConnection, UNRESPONSIVE_TIMEOUT_MS).unref());
  });
  pool.on('release', (_error, client) => {
    clearTimeout(timers.get(client));
    timers.delete(client);
  });
}
