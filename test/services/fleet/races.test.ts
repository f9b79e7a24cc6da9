import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { createRun, expectCompleteResult } from '../../fleet/support.ts';
import { API_KEY } from '../../support/server.ts';
import { buildSiteWithSitemap, startSite, buildUrlset } from '../../support/site.ts';
import { useFleet, useSite } from './use-fleet.ts';

const fleet = useFleet();

test('of a cancel and a completion that race, exactly one wins', async () => {
  const [{ api }] = await Promise.all([fleet.startApi(), fleet.startWorker()]);
  const winners = new Set();
  // `delayMs` grows after a cancel wins and shrinks after it loses, so it converges on the commit.
  let delayMs = 0;
  for (let round = 0; round < 30 || winners.size < 2; round += 1) {
    const site = await useSite();
    const id = await createRun(api, site);
    await site.reached();
    if (round > 0) site.open();
    await sleep(delayMs);

    const cancelWon = (await api.post(`/runs/${id}/cancel`)).status === 200;
    winners.add(cancelWon);
    delayMs = cancelWon ? delayMs * 1.3 + 2 : delayMs * 0.7;
    if (cancelWon) {
      expect(await api.waitForRun(id)).toMatchObject({ status: 'cancelled', result_data: null });
    } else {
      await expectCompleteResult(api, id, site.urls);
    }
  }
});

test('a download fails if its run is deleted during the transfer', async () => {
  // Much larger than the socket buffers between the API and the test.
  const buildLongUrls = (origin) =>
    Array.from({ length: 50_000 }, (_, page) => `${origin}/${'long/'.repeat(200)}${page}`);
  const site = await startSite((origin) =>
    buildSiteWithSitemap(origin, buildUrlset(buildLongUrls(origin))),
  );
  onTestFinished(site.close);
  const [{ api, origin }] = await Promise.all([fleet.startApi(), fleet.startWorker()]);
  const id = await createRun(api, site);
  await api.get(`/runs/${id}?wait=50&links=false`);

  const download = await fetch(`${origin}/api/v1/runs/${id}/export?format=ndjson`, {
    headers: { authorization: `Bearer ${API_KEY}`, 'accept-encoding': 'identity' },
  });
  expect(download.status).toBe(200);
  expect((await api.delete(`/runs/${id}`)).status).toBe(202);
  await expect(text(download.body)).rejects.toThrow('terminated');
  expect((await api.get(`/runs/${id}`)).status).toBe(404);
});
