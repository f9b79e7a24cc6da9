// 2,000 maps and crawls on three workers with a failure injected every few seconds: `npm run bench:soak`.
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { createFleet } from '../test/services/fleet/fleet.ts';
import { startChaos } from './soak/chaos.ts';
import { watchMemory } from './soak/memory.ts';
import { startLoad, type Verdict } from './soak/load.ts';
import { describeMachine, formatMarkdownTable } from './timing/table.ts';

const SUBMIT_INTERVAL_MS = 80;
const MAX_MEMORY_GROWTH = 0.1;

const { values } = parseArgs({ options: { runs: { type: 'string', default: '2000' } } });
const runCount = Number(values.runs);

// Every timer has its default.
const fleet = await createFleet({ MAPMILL_METRICS_PORT: '0' });
try {
  // These two are never killed, so that a memory leak accumulates for the entire soak.
  const [api, worker] = await Promise.all([fleet.startApi(), fleet.startWorker()]);
  const load = await startLoad(() => [api.origin, chaos.apiOrigin()]);
  const chaos = await startChaos(fleet);
  const memory = await watchMemory({ API: api, worker });

  const verdicts: Promise<Verdict>[] = [];
  for (let index = 0; index < runCount; index += 1) {
    verdicts.push(load.submitAndCheck(index));
    await sleep(SUBMIT_INTERVAL_MS);
  }
  const growths = memory.stop();
  const outages = await chaos.stop();
  const counts = Object.groupBy(await Promise.all(verdicts), (verdict) => verdict);
  load.stop();

  const violations = await fleet.faults();
  const epochs = (await fleet.postgres.query('SELECT epoch, is_long FROM runs')) as {
    epoch: number;
    is_long: boolean;
  }[];
  const runs = epochs.length;
  const repeated = epochs.filter(({ epoch }) => epoch > 0).length;
  const crawls = epochs.filter((run) => run.is_long);
  const crawlCounts = {
    crawls: crawls.length,
    'crawls that needed another attempt': crawls.filter(({ epoch }) => epoch > 0).length,
  };
  const failureCounts = {
    lost: counts.lost?.length ?? 0,
    stuck: counts.stuck?.length ?? 0,
    incorrect: counts.incorrect?.length ?? 0,
    'created twice': Math.max(0, runs - runCount),
    'invariant violations in final states, links or credits': violations.length,
  };

  const rows = [
    ...Object.entries({
      runs,
      'needed another attempt': repeated,
      ...crawlCounts,
      ...failureCounts,
      ...outages,
    }),
    ...growths.map(({ name, fromMib, toMib, growth }) => [
      `${name}'s memory after warm-up`,
      `${fromMib.toFixed(0)} to ${toMib.toFixed(0)} MiB (${(growth * 100).toFixed(1)}%)`,
    ]),
  ];
  console.log(
    formatMarkdownTable(
      ['', 'Soak'],
      rows.map((row) => row.map(String)),
    ),
  );
  console.log(`\n${describeMachine()}`);

  const hasLeak = growths.some(({ growth }) => !(growth < MAX_MEMORY_GROWTH));
  if (hasLeak || Object.values(failureCounts).some(Boolean)) process.exitCode = 1;
} finally {
  await fleet.stop();
}
