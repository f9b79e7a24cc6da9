import { testMainJob } from '../../fleet/main-job.ts';
import { SHORT_TIMERS } from '../../fleet/support.ts';
import { createFleet } from './fleet.ts';

testMainJob(async () => {
  const fleet = await createFleet(SHORT_TIMERS);
  async function startAll() {
    const [{ api }] = await Promise.all([
      fleet.startApi(),
      fleet.startWorker(),
      fleet.startWorker(),
    ]);
    return api;
  }
  const deployment = {
    api: await startAll().catch((error) => fleet.stop().then(() => Promise.reject(error))),
    query: fleet.postgres.query,
    async killAndRestart() {
      await fleet.killAll();
      deployment.api = await startAll();
    },
    stop: () => fleet.stop(),
  };
  return deployment;
});
