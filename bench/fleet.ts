// Times fairness, a cancel and a failover, with the default timers: `npm run bench:fleet -- [NAME...]`.
import { strictEqual } from 'node:assert';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { parseArgs } from 'node:util';
import type { CreatedBatch, Run } from '@mapmill/contracts';
import { createFleet } from '../test/services/fleet/fleet.ts';
import { runCli } from '../test/support/cli.ts';
import { createApiClient } from '../test/support/server.ts';
import { formatMs, measureElapsedMs } from './platform/measure.ts';
import { DOCS, pageCount } from './site/site-shape.ts';
import { startSite } from './site/start-site.ts';
import { getMedian } from './timing/statistics.ts';
import { describeMachine, formatMarkdownTable } from './timing/table.ts';

const BACKLOG = 10_000;
const ROUNDS = 15;

const SCENARIO_NAMES = ['fairness', 'cancel', 'failover'];
const { positionals } = parseArgs({ allowPositionals: true });
const names = positionals.length > 0 ? positionals : SCENARIO_NAMES;
const unknownName = names.find((name) => !SCENARIO_NAMES.includes(name));
if (unknownName) {
  throw new Error(
    `Unknown scenario "${unknownName}". Expected one of: ${SCENARIO_NAMES.join(', ')}`,
  );
}

const fleet = await createFleet({});
const [small, queued] = await Promise.all([startSite(DOCS), startSite(DOCS)]);
// This server never responds, so its run stays active until it is cancelled or its worker exits.
const hanging = createServer();
await once(hanging.listen(0, '127.0.0.1'), 'listening');
const hangingUrl = `http://127.0.0.1:${(hanging.address() as AddressInfo).port}`;

try {
  const [{ api, origin }, worker] = await Promise.all([fleet.startApi(), fleet.startWorker()]);
  await runCli(['workspaces', 'create', 'other'], { env: fleet.env });
  const key = await runCli(['keys', 'create', '--workspace', 'other'], { env: fleet.env });
  const other = createApiClient(origin, key.stdout.trim());

  async function measureSmallMap(): Promise<string> {
    const samples: number[] = [];
    const map = async () =>
      strictEqual(((await other.map(small.origin)) as Run).result_data?.total, pageCount(DOCS));
    while (samples.length < ROUNDS) samples.push(await measureElapsedMs(map));
    return `${formatMs(getMedian(samples))} (slowest ${formatMs(Math.max(...samples))})`;
  }

  async function startHangingRun() {
    const requested = once(hanging, 'request');
    const { id } = (await api.post('/runs', { url: hangingUrl })).body as Run;
    const [{ socket }] = (await requested) as [IncomingMessage];
    return { id, socketClosed: once(socket, 'close') };
  }

  const rows: string[][] = [];
  if (names.includes('fairness')) {
    rows.push(['A small map, idle', await measureSmallMap()]);
    const urls = Array.from({ length: BACKLOG }, () => queued.origin);
    const batch = (await api.post('/batches', { urls })).body as CreatedBatch;
    rows.push([
      'The same, while another workspace has 10,000 runs queued',
      await measureSmallMap(),
    ]);
    await api.post(`/batches/${batch.id}/cancel`);
  }

  if (names.includes('cancel')) {
    const { id, socketClosed } = await startHangingRun();
    const cancelMs = await measureElapsedMs(() =>
      Promise.all([api.post(`/runs/${id}/cancel`), socketClosed]),
    );
    rows.push(['From a cancel request to closing the connection to the site', formatMs(cancelMs)]);
  }

  if (names.includes('failover')) {
    const { socketClosed } = await startHangingRun();
    await fleet.startWorker();
    const failoverMs = await measureElapsedMs(async () => {
      await Promise.all([worker.stop('SIGKILL'), socketClosed]);
      await once(hanging, 'request');
    });
    rows.push(["From a worker's SIGKILL to its run's next attempt", formatMs(failoverMs)]);
  }
  console.log(`${formatMarkdownTable(['', 'Postgres + Redis'], rows)}\n\n${describeMachine()}`);
} finally {
  await fleet.stop();
  for (const site of [small, queued]) site.stop();
  hanging.close();
}
