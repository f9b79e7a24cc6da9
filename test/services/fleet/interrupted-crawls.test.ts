import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { findLogRecords } from '../../fleet/support.ts';
import { startChainSite } from '../../support/chain-site.ts';
import { waitUntil } from '../../support/server.ts';
import { buildHtmlPage, startSite } from '../../support/site.ts';
import { useFleet } from './use-fleet.ts';

const CRAWL = { followLinks: 'always', checkPages: true, requestTimeout: 150_000 };
const PAGE_COUNT = 200;

const fleet = useFleet();

const startCrawl = async (api, site) =>
  (await api.post('/runs', { url: site.origin, config: CRAWL })).body.id;
const queryRun = async (id) =>
  (await fleet.postgres.query(`SELECT * FROM runs WHERE id = '${id}'`))[0];

/** A site of interlinked pages with some dead links. Requests after the `openCount`th are blocked. */
async function startGraphSite() {
  const state = { openCount: Infinity };
  const getPath = (index) => (index === 0 ? '/' : `/topic-${index}`);
  const routes = Array.from({ length: PAGE_COUNT }, (_, index) => {
    const targets = [3 * index + 1, 3 * index + 2, 3 * index + 3].filter(
      (target) => target < PAGE_COUNT + 10,
    );
    const links = [...targets, (index * 37) % PAGE_COUNT].map(
      (target) => `<a href="${getPath(target)}">Topic ${target}</a>`,
    );
    const { headers, body } = buildHtmlPage(`<h1>Topic ${index}</h1>${links.join('')}`);
    function respond(_request, response) {
      if (site.requests.length > state.openCount) return;
      setTimeout(() => response.writeHead(200, headers).end(body), (index * 7) % 20);
    }
    return [getPath(index), respond];
  });
  const site = await startSite(Object.fromEntries(routes));
  onTestFinished(site.close);
  return Object.assign(state, { site });
}

test('a crawl that is interrupted at random points has the uninterrupted result', async () => {
  const graph = await startGraphSite();
  const { site } = graph;
  const [{ api }, firstWorker] = await Promise.all([fleet.startApi(), fleet.startWorker()]);
  let worker = firstWorker;
  const expected = (await api.map(site.origin, CRAWL)).result_data;
  expect(expected.total).toBeGreaterThanOrEqual(PAGE_COUNT);

  const interruption = fc.record({
    signal: fc.constantFrom('SIGKILL', 'SIGTERM'),
    requestCount: fc.integer({ min: 3, max: 60 }),
    // The longer delay lets the worker write a checkpoint before it is killed.
    delayMs: fc.constantFrom(0, 2500),
  });
  const property = fc.asyncProperty(fc.tuple(interruption, interruption), async (interruptions) => {
    const limitRequests = (index) => {
      graph.openCount = site.requests.length + (interruptions[index]?.requestCount ?? Infinity);
    };
    limitRequests(0);
    const id = await startCrawl(api, site);
    for (const [index, { signal, delayMs }] of interruptions.entries()) {
      await waitUntil(() => site.requests.length > graph.openCount);
      await sleep(delayMs);
      await worker.stop(signal);
      limitRequests(index + 1);
      worker = await fleet.startWorker();
    }
    expect((await api.waitForRun(id)).result_data).toEqual(expected);
    expect((await queryRun(id)).epoch).toBe(interruptions.length);
  });
  await fc.assert(property, { seed: 26, numRuns: 3, endOnFailure: true });
}, 180_000);

test('a crawl in a child process continues after a crash and a shutdown, and can be stopped', async () => {
  const site = await startChainSite(12, 3);
  const { api } = await fleet.startApi();
  const id = await startCrawl(api, site);
  await fleet.postgres.query(`UPDATE runs SET lost_attempts = 2 WHERE id = '${id}'`);
  const first = await fleet.startWorker();
  await site.waitUntilBlocked();
  await waitUntil(async () => (await queryRun(id)).checkpoint_length > 0);
  process.kill(findLogRecords(first, 'run isolated')[0].childPid, 'SIGKILL');

  await site.waitUntilBlocked(2);
  site.open(6);
  await site.waitUntilBlocked();
  await first.stop('SIGTERM');
  const second = await fleet.startWorker();
  await site.waitUntilBlocked(2);
  expect(findLogRecords(second, 'run isolated')).toHaveLength(1);
  await api.post(`/runs/${id}/stop`);
  expect(await api.waitForRun(id)).toMatchObject({ outcome: 'truncated' });

  site.open();
  const { body: resumed } = await api.post(`/runs/${id}/retry`, { resume: true });
  const { result_data: result } = await api.waitForRun(resumed.id);
  expect(site.getRequestCounts().slice(3, 8)).toEqual([2, 1, 1, 3, 1]);
  expect(result).toEqual((await api.map(site.origin, CRAWL)).result_data);
});

test('a worker keeps capacity for a map while more long crawls are pending than it may run', async () => {
  const [slow, small] = await Promise.all([startChainSite(4, 2), startChainSite(1)]);
  const [{ api }] = await Promise.all([
    fleet.startApi(),
    fleet.startWorker({ MAPMILL_WORKER_CONCURRENCY: '2' }),
  ]);
  const ids = await Promise.all([1, 2, 3].map(() => startCrawl(api, slow)));
  await slow.waitUntilBlocked();

  expect((await api.map(small.origin)).status).toBe('completed');
  expect((await api.get('/runs?status=pending')).body.total).toBe(2);
  slow.open();
  for (const id of ids) expect((await api.waitForRun(id)).outcome).toBe('ok');
});
