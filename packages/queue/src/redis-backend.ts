import { once } from 'node:events';
import { isIP } from 'node:net';
import { Queue, Worker } from 'bullmq';
import { Cluster, Redis, type RedisOptions } from 'ioredis';
import pTimeout from 'p-timeout';
import {
  QUEUE_OPTIONS,
  UNRESPONSIVE_TIMEOUT_MS,
  type Backend,
  type OnError,
  type RunJob,
} from './backend.ts';

// The braces are a hash tag: they put all of the queue's keys in one slot of a cluster.
const QUEUE_NAME = '{mapmill-runs}';
const CONNECT_TIMEOUT_MS = 3000;

const TRANSIENT_REPLY = /^(?:LOADING|BUSY|CLUSTERDOWN|TRYAGAIN|MASTERDOWN|OOM|MISCONF|ERR max)/;
const MISCONFIGURED = /^ERR_(?:SSL|TLS)_|CERT|SIGNATURE/;

class UnsupportedServerError extends Error {}

type Client = Redis | Cluster;

/** Whether the error persists until the Redis configuration or REDIS_URL changes. */
export function isRedisConfigurationError(error: NodeJS.ErrnoException): boolean {
  if (error instanceof UnsupportedServerError) return true;
  const { name, message, code = '' } = error;
  if (name === 'ReplyError') return !TRANSIENT_REPLY.test(message);
  return name === 'ParserError' || MISCONFIGURED.test(code);
}

/**
 * Connects to a Redis server or cluster, and rejects if it cannot accept jobs. Reconnects later.
 */
export async function openRedisBackend(url: string, onError: OnError): Promise<Backend> {
  const createClient = await createClientFactory(url);
  const clients: Client[] = [];
  function connect(): Client {
    const client = createClient();
    client.on('error', onError);
    clients.push(client);
    return client;
  }
  const close = async () => clients.forEach((client) => client.disconnect());

  try {
    const redis = connect();
    await waitUntilConnected(redis);
    const queue = new Queue<RunJob>(QUEUE_NAME, { ...QUEUE_OPTIONS, connection: redis });
    queue.on('error', onError);

    function getConnectedQueue(): Queue<RunJob> {
      // Otherwise ioredis would buffer an unbounded number of commands until it reconnects.
      if (redis.status !== 'ready') throw new Error('Redis is not connected.');
      return queue;
    }
    async function check(): Promise<void> {
      // Adding a job needs a script and a write. A replica or a server at `maxmemory` rejects the
      // write.
      await getConnectedQueue().remove('health-check');
      await redis.set(queue.toKey('write-check'), '', 'PX', 1000);
    }
    await pTimeout(check(), { milliseconds: CONNECT_TIMEOUT_MS });

    return {
      queue: getConnectedQueue,
      check,
      createWorker: (processor, options) =>
        new Worker(QUEUE_NAME, processor, { ...options, connection: connect() }),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Detects whether the server at `url` is a cluster node, which needs a `Cluster` client. */
async function createClientFactory(url: string): Promise<() => Client> {
  const { protocol, hostname } = new URL(url);
  // Node sends no SNI by default, and hosted services route by it. SNI must not be an IP address.
  const servername = isIP(hostname.replace(/^\[|\]$/g, '')) ? undefined : hostname;
  const options = {
    ...(protocol === 'rediss:' && { tls: { servername } }),
    maxRetriesPerRequest: null,
    socketTimeout: UNRESPONSIVE_TIMEOUT_MS,
    // After a failover, the old primary is a replica and the host name leads to the new one.
    reconnectOnError: (error) => error.message.includes('READONLY'),
  } satisfies RedisOptions;
  const retryStrategy = (attemptCount: number) => Math.min(attemptCount * 100, 1000);

  const seed = new Redis(url, { ...options, retryStrategy: () => null });
  const info = await waitUntilConnected(seed.on('error', () => {}))
    .then(() => seed.info())
    .finally(() => seed.disconnect());
  // Valkey names the field `server_mode`.
  if (/^(?:redis|server)_mode:sentinel/m.test(info)) {
    throw new UnsupportedServerError(
      'Redis Sentinel is not supported. Use a single Redis or Valkey server, a node of a cluster, ' +
        'or a host name that follows the primary. Without REDIS_URL, the queue uses Postgres.',
    );
  }
  if (!info.includes('cluster_enabled:1')) {
    return () => new Redis(url, { ...options, retryStrategy });
  }

  const { host, port, username, password } = seed.options;
  return () =>
    new Cluster([{ host, port }], {
      redisOptions: { ...options, username, password },
      clusterRetryStrategy: retryStrategy,
      // A certificate names the host, not its address.
      dnsLookup: (name, done) => done(null, name),
    });
}

async function waitUntilConnected(client: Client): Promise<void> {
  const message = `Redis connection timed out after ${CONNECT_TIMEOUT_MS} ms.`;
  await pTimeout(once(client, 'ready'), { milliseconds: CONNECT_TIMEOUT_MS, message });
}
