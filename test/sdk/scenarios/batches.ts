import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { createGate, buildPageUrls } from '../../support/site.ts';
import { collect, matchError, startSitemapSite, startSiteWithPages } from './support.ts';

export function defineBatchScenarios({ connect }) {
  test('batches.create maps the valid URLs and reports the invalid one', async () => {
    const client = connect();
    const { origin } = await startSiteWithPages(3);
    const batch = await client.batches.create({ urls: [origin, 'ftp://x', `${origin}/docs`] });
    expect(batch.rejected).toMatchObject([{ index: 1, url: 'ftp://x' }]);

    expect(await client.batches.wait(batch.id)).toMatchObject({
      total: 2,
      counts: { completed: 2 },
    });
    const runs = await collect(client.batches.runs(batch.id));
    expect(new Set(runs.map((run) => run.id))).toEqual(new Set(batch.run_ids));
    expect((await client.runs.list({ batch_id: batch.id, limit: 1 })).total).toBe(2);
    expect((await client.batches.list({ limit: 1 })).batches[0].id).toBe(batch.id);
    expect((await collect(client.batches.iterate()))[0].id).toBe(batch.id);
  });

  test('runs.iterate neither skips nor repeats runs during deletions and insertions', async () => {
    const client = connect();
    const { origin } = await startSitemapSite(() => createGate('').route);
    async function createCancelledRuns(count) {
      const batch = await client.batches.create({ urls: buildPageUrls(origin, count) });
      expect((await client.batches.cancel(batch.id)).counts.cancelled).toBe(count);
      return batch.run_ids;
    }
    const original = new Set(await createCancelledRuns(1100));

    const seen = [];
    for await (const run of client.runs.iterate({ q: `${origin}/`, status: 'cancelled' })) {
      seen.push(run.id);
      if (seen.length <= 5) await client.runs.delete(run.id);
      if (seen.length === 700) await createCancelledRuns(20);
    }
    expect(new Set(seen).size).toBe(seen.length);
    expect(new Set(seen.filter((id) => original.has(id)))).toEqual(original);
  });

  test('a named batch is retried by outcome, exported and deleted', async () => {
    const client = connect();
    const urls = [(await startSiteWithPages(3)).origin, (await startSiteWithPages(1)).origin];
    const { id, run_ids } = await client.batches.create({
      name: 'Shops',
      urls,
      config: { limit: 2 },
    });
    expect(await client.batches.wait(id)).toMatchObject({
      name: 'Shops',
      outcomes: { ok: 1, truncated: 1 },
    });
    expect(await collect(client.batches.runs(id, { outcome: 'ok' }))).toMatchObject([
      { id: run_ids[1] },
    ]);

    const request = { outcomes: ['truncated'], config: { limit: 3 } };
    const idempotencyKey = randomUUID();
    const retried = await client.batches.retry(id, request, { idempotencyKey });
    expect((await client.batches.retry(id, request, { idempotencyKey })).run_ids).toEqual(
      retried.run_ids,
    );
    expect(await client.batches.wait(id)).toMatchObject({ total: 2, outcomes: { ok: 2 } });

    const file = await client.batches.export(id, { format: 'txt' });
    const expected = [...buildPageUrls(urls[0], 3), ...buildPageUrls(urls[1], 1)];
    expect((await file.text()).match(/http\S+page\S+/g)).toEqual(expected);
    await client.batches.delete(id);
    await expect(client.batches.get(id)).rejects.toMatchObject(matchError('BATCH_NOT_FOUND'));
  });
}
