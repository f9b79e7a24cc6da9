import { expect, onTestFinished, test } from 'vitest';
import { createTenant, startHeldSite, startListedSite } from '../../api/support.ts';
import { createRun, expectCompleteResult, MAXIMUM_LIMITS } from '../../fleet/support.ts';
import { runCli } from '../../support/cli.ts';
import { waitUntil } from '../../support/server.ts';
import {
  buildPageUrls,
  buildSiteWithSitemap,
  buildSitemapIndex,
  startSite,
  buildUrlset,
} from '../../support/site.ts';
import { useFleet } from './use-fleet.ts';

const fleet = useFleet();

async function closeAfterTest(starting) {
  const site = await starting;
  onTestFinished(site.close);
  return site;
}

const readCounts = async (api, batch) => (await api.get(`/batches/${batch.id}`)).body.counts;

test('10,000 pending batch runs do not delay a single run of any workspace', async () => {
  const [blocked, small] = await Promise.all([
    closeAfterTest(startHeldSite()),
    closeAfterTest(startListedSite(3)),
  ]);
  const [{ api, origin }] = await Promise.all([fleet.startApi(), fleet.startWorker()]);
  const other = await createTenant({ origin, env: fleet.env });
  const urls = Array.from({ length: 10_000 }, () => blocked.origin);
  const { body: batch } = await api.post('/batches', { urls, config: MAXIMUM_LIMITS });
  await waitUntil(async () => (await readCounts(api, batch)).processing === 224);

  for (const caller of [other.api, api]) {
    await expectCompleteResult(
      caller,
      await createRun(caller, small),
      buildPageUrls(small.origin, 3),
    );
  }
  expect(await readCounts(api, batch)).toMatchObject({ processing: 224, pending: 9776 });
  await api.post(`/batches/${batch.id}/cancel`);
});

test('two workers together never execute more runs of a workspace than its limit', async () => {
  const [{ origin }] = await Promise.all([
    fleet.startApi(),
    fleet.startWorker(),
    fleet.startWorker(),
  ]);
  const site = await closeAfterTest(startListedSite(3));
  const { api } = await createTenant({ origin, env: fleet.env }, { flags: ['--concurrency', '2'] });

  const ids = await Promise.all(Array.from({ length: 30 }, () => createRun(api, site)));
  const runs = await Promise.all(ids.map(api.waitForRun));
  expect(new Set(runs.map((run) => run.status))).toEqual(new Set(['completed']));
  const [{ most }] = await fleet.postgres.query(
    `SELECT max((SELECT count(*) FROM runs AS other WHERE other.id = ANY ($1)
       AND other.started_at <= runs.started_at AND other.completed_at > runs.started_at))::int AS most
     FROM runs WHERE id = ANY ($1)`,
    [ids],
  );
  expect(most).toBe(2);
});

test('large maps that prefetch past a stalled sitemap do not delay a small map', async () => {
  const buildHugeSite = (origin) => {
    const parts = Array.from({ length: 8 }, (_, part) => `${origin}/${part}.xml`);
    return {
      ...buildSiteWithSitemap(origin, buildSitemapIndex([`${origin}/stalled.xml`, ...parts])),
      ...Object.fromEntries(
        parts.map((url, part) => [url, buildUrlset(buildPageUrls(origin, 10_000, part * 10_000))]),
      ),
      '/stalled.xml': () => {},
    };
  };
  const [huge, small] = await Promise.all([
    closeAfterTest(startSite(buildHugeSite)),
    closeAfterTest(startListedSite(3)),
  ]);
  const [{ api }] = await Promise.all([
    fleet.startApi(),
    fleet.startWorker({ MAPMILL_WORKER_BUFFER_MIB: '1' }),
  ]);
  const hugeIds = [await createRun(api, huge), await createRun(api, huge)];
  const countRequests = (path) => huge.requests.filter(({ url }) => url.endsWith(path)).length;
  await waitUntil(() => countRequests('/stalled.xml') === 2 && countRequests('/1.xml') > 0);

  await expectCompleteResult(api, await createRun(api, small), buildPageUrls(small.origin, 3));
  for (const id of hugeIds) expect((await api.post(`/runs/${id}/cancel`)).status).toBe(200);
});

test('while mapping is paused queued runs wait, and they start when it resumes', async () => {
  const site = await closeAfterTest(startListedSite(3));
  const { api } = await fleet.startApi();
  const id = await createRun(api, site);
  await runCli(['pause'], { env: fleet.env });
  await fleet.startWorker();

  expect((await api.get(`/runs/${id}?wait=1`)).body.status).toBe('pending');
  await runCli(['resume'], { env: fleet.env });
  await expectCompleteResult(api, id, buildPageUrls(site.origin, 3));
});
