import { setTimeout as sleep } from 'node:timers/promises';
import type { createFleet } from '../../test/services/fleet/fleet.ts';

const INTERVAL_MS = 2500;
const FREEZE_MS = 14_000; // Longer than a run's lease.

type Fleet = Awaited<ReturnType<typeof createFleet>>;

/** Starts an API and two workers, and then injects the `outages` in rotation until `stop` is called. */
export async function startChaos(fleet: Fleet) {
  let [api, first, second] = await Promise.all([
    fleet.startApi(),
    fleet.startWorker(),
    fleet.startWorker(),
  ]);
  let resumed = Promise.resolve();

  async function replaceFirstWorker(signal: NodeJS.Signals): Promise<void> {
    await first.stop(signal);
    first = await fleet.startWorker();
  }

  const outages: [name: string, inject: () => Promise<unknown>][] = [
    ['workers killed', () => replaceFirstWorker('SIGKILL')],
    [
      'workers frozen past their lease',
      async () => {
        second.child.kill('SIGSTOP');
        resumed = sleep(FREEZE_MS).then(() => void second.child.kill('SIGCONT'));
      },
    ],
    [
      'APIs killed',
      async () => {
        await api.stop('SIGKILL');
        api = await fleet.startApi();
      },
    ],
    ['Redis flushed', () => fleet.redis.flush()],
    ['workers stopped', () => replaceFirstWorker('SIGTERM')],
    ['Redis killed', () => fleet.redis.restart()],
    ['workers killed', () => replaceFirstWorker('SIGKILL')],
    ['Postgres crashed', () => fleet.postgres.restart('SIGQUIT')],
    [
      'workers killed',
      async () => {
        await resumed;
        await second.stop('SIGKILL');
        second = await fleet.startWorker();
      },
    ],
  ];

  const counts: Record<string, number> = {};
  const stopping = new AbortController();
  const running = (async () => {
    for (;;) {
      for (const [name, inject] of outages) {
        await sleep(INTERVAL_MS);
        if (stopping.signal.aborted) return resumed;
        await inject();
        counts[name] = (counts[name] ?? 0) + 1;
      }
    }
  })();

  return {
    apiOrigin: () => api.origin,
    async stop() {
      stopping.abort();
      await running;
      return counts;
    },
  };
}
