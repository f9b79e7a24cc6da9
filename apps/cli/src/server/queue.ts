import type { SharedSettings } from '@mapmill/contracts/settings';
import { createDispatcher, openRunQueue } from '@mapmill/queue';
import { buildConnectionConfig, findDueRuns, type Database } from '@mapmill/store';
import type { Logger } from 'pino';
import { retryOnDatabaseOutage } from './database.ts';

/** Opens the queue, and the dispatcher that enqueues due runs from the database. */
export async function openQueue(
  { db, directUrl }: { db: Database; directUrl: string },
  settings: SharedSettings,
  logger: Logger,
  disposables: AsyncDisposableStack,
) {
  const { redisUrl } = settings;
  const onError = (error: Error) => logger.warn({ err: error }, 'queue error');
  const open = () =>
    openRunQueue({ database: buildConnectionConfig(directUrl), redisUrl, onError });
  const queue = await (redisUrl
    ? open().catch(throwRedisError)
    : retryOnDatabaseOutage(logger, open));
  disposables.defer(() => queue.close());

  const dispatcher = createDispatcher({
    queue,
    findDue: (workspaceId) => findDueRuns(db, workspaceId, settings.workspaceConcurrency),
    onError: (error) => logger.warn({ err: error }, 'dispatch failed'),
  });
  disposables.defer(() => dispatcher.close());
  return { queue, dispatch: dispatcher.dispatch };
}

function throwRedisError(error: Error): never {
  throw new Error(`Cannot use the Redis at REDIS_URL: ${error.message}`, { cause: error });
}
