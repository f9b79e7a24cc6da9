import { expect, onTestFinished, test } from 'vitest';
import { startServer } from '../support/server.ts';
import { startHeldSite } from './support.ts';

test('GET /runs paginates every run once, newest first, and then returns empty pages', async () => {
  const [server, site] = await Promise.all([startServer(), startHeldSite()]);
  onTestFinished(() => Promise.all([server.stop(), site.close()]));
  const { api } = server;
  const batch = (await api.post('/batches', { urls: Array(2345).fill(site.origin) })).body;
  await api.post(`/batches/${batch.id}/cancel`);

  for (const filter of ['', 'status=cancelled', `batch_id=${batch.id}`, 'q=127']) {
    const pages = [];
    for (let page = 1; page <= 8; page++) {
      pages.push((await api.get(`/runs?${filter}&limit=400&page=${page}`)).body.runs);
    }
    expect(pages.map((runs) => runs.length)).toEqual([400, 400, 400, 400, 400, 345, 0, 0]);
    expect(pages.flat().map((run) => run.id)).toEqual(batch.run_ids.toReversed());
  }
});
