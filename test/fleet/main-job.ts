// The main job's tests, which must pass however mapmill is deployed.
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { BLOG, pageCount, pagePath } from '../../bench/site/site-shape.ts';
import { startSite as startGeneratedSite } from '../../bench/site/start-site.ts';
import { waitUntil } from '../support/server.ts';
import { createRun, expectCompleteResult, readRun, startPartlyBlockedSite } from './support.ts';

/** `deploy` resolves to `{ api, query(sql, values), killAndRestart(), stop() }`. */
export function testMainJob(deploy) {
  let deployment;
  beforeAll(async () => (deployment = await deploy()));
  afterAll(() => deployment.stop());

  const readChunks = (id) => deployment.query('SELECT FROM link_chunks WHERE run_id = $1', [id]);
  const waitForChunks = (id) => waitUntil(async () => (await readChunks(id)).length === 2);

  test('a map of 200 sitemaps returns all 100,000 links in order', async () => {
    const blog = await startGeneratedSite(BLOG);
    onTestFinished(() => blog.stop());
    const pages = Array.from({ length: pageCount(BLOG) }, (_, page) => pagePath(BLOG, page));

    const id = await createRun(deployment.api, blog);
    await expectCompleteResult(
      deployment.api,
      id,
      pages.map((path) => blog.origin + path),
    );
  });

  test('a processing run has progress and no result_data', async () => {
    const { api } = deployment;
    const site = await startPartlyBlockedSite();
    onTestFinished(site.close);

    const id = await createRun(api, site);
    await waitUntil(async () => (await readRun(api, id)).progress.links === 4500);
    expect(await readRun(api, id)).toMatchObject({ status: 'processing', result_data: null });
    site.open();
    await expectCompleteResult(api, id, site.urls);
  });

  test("cancel closes the site's connections, retry completes, and delete removes the chunks", async () => {
    const { api } = deployment;
    const site = await startPartlyBlockedSite();
    onTestFinished(site.close);
    const id = await createRun(api, site);
    await Promise.all([site.reached(), waitForChunks(id)]);

    expect((await api.post(`/runs/${id}/cancel`)).status).toBe(200);
    await waitUntil(() => site.openConnections() === 0, { timeoutMs: 4000 });
    expect(await readChunks(id)).toEqual([]);

    site.open();
    const { body: retry } = await api.post(`/runs/${id}/retry`);
    await expectCompleteResult(api, retry.id, site.urls);

    expect((await api.delete(`/runs/${retry.id}`)).status).toBe(202);
    expect((await api.get(`/runs/${retry.id}`)).status).toBe(404);
    expect(await readChunks(retry.id)).toEqual([]);
  });

  test('after SIGKILL and a restart, completed runs are intact and unfinished runs complete', async () => {
    const [unblocked, blocked] = await Promise.all([
      startPartlyBlockedSite(),
      startPartlyBlockedSite(),
    ]);
    onTestFinished(() => Promise.all([unblocked.close(), blocked.close()]));
    unblocked.open();
    const finishedId = await createRun(deployment.api, unblocked);
    await deployment.api.waitForRun(finishedId);
    const halfStoredId = await createRun(deployment.api, blocked);
    await waitForChunks(halfStoredId);
    const justAcceptedId = await createRun(deployment.api, unblocked);

    await deployment.killAndRestart();
    blocked.open();

    await expectCompleteResult(deployment.api, finishedId, unblocked.urls);
    await expectCompleteResult(deployment.api, halfStoredId, blocked.urls);
    await expectCompleteResult(deployment.api, justAcceptedId, unblocked.urls);
    expect(await readChunks(halfStoredId)).toHaveLength(3);
  });
}
