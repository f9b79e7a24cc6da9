import { openRunQueue } from '@mapmill/queue';
import { expect, onTestFinished, test } from 'vitest';
import { startServices } from '../../support/services.ts';

const BACKLOG = 400;

test.each(['Redis', 'Postgres'])(
  "on %s, a workspace's first run starts before another's backlog has been fetched",
  async (backend) => {
    const services = await startServices();
    onTestFinished(() => services.stop());
    const queue = await openRunQueue({
      database: { connectionString: services.postgres.url },
      redisUrl: backend === 'Redis' ? services.redis.url : undefined,
      onError() {},
    });
    const buildJob = (workspaceId, runsAhead) => {
      return { runId: `${workspaceId}-${runsAhead}`, workspaceId, epoch: 0, runsAhead };
    };
    await queue.add(Array.from({ length: BACKLOG }, (_, index) => buildJob('busy', index)));

    const started = [];
    const end = Promise.withResolvers();
    const consumer = queue.consume({
      concurrency: 1024,
      lockMs: 30_000,
      isBusy: () => false,
      onRemoved() {},
      async handle({ workspaceId }) {
        if (started.push(workspaceId) === 1) await queue.add([buildJob('other', 0)]);
        await end.promise;
      },
    });
    onTestFinished(async () => {
      end.resolve();
      await consumer.close();
      await queue.close();
    });

    // No job ends, so all of them run at once.
    await expect.poll(() => started.length).toBe(BACKLOG + 1);
    expect(started.indexOf('other')).toBeLessThan(BACKLOG / 2);
  },
);
