import { expect, onTestFinished, test } from 'vitest';
import { API_KEY, waitUntil, startServer } from '../support/server.ts';
import { createGate, buildUrlset } from '../support/site.ts';
import {
  setCatchAllRoute,
  closeSocket,
  startSiteWithSitemap,
  createWorkingDirectory,
} from './working-directory.ts';

const PAGES = ['/a', '/b', '/c'];
const BROKEN = { 7: 'failed', 31: 'empty', 63: 'truncated' };
const getStatus = (index) => BROKEN[index % 100] ?? 'ok';

async function startSite(index, sitemap) {
  const status = getStatus(index);
  if (status === 'empty') return startSiteWithSitemap([]);
  if (status === 'truncated')
    return startSiteWithSitemap(buildUrlset(PAGES).replace('</urlset>', '<url><loc>'));
  const site = await startSiteWithSitemap(sitemap);
  return status === 'failed' ? setCatchAllRoute(site, closeSocket) : site;
}

async function killHalfwayAndResume(workDirectory, { count, flags, totals }) {
  const gate = createGate(buildUrlset(PAGES));
  const sites = await Promise.all(
    Array.from({ length: count }, (_, index) =>
      startSite(index, index < count * 0.6 ? PAGES : gate.route),
    ),
  );
  workDirectory.list(sites);

  const first = workDirectory.startBatch(...flags);
  await waitUntil(() => workDirectory.finished().length >= count / 2, { timeoutMs: 150_000 });
  first.child.kill('SIGKILL');
  await first.exited;
  const finished = new Set(workDirectory.finished());
  const getFinishedSiteRequests = () =>
    sites.filter((site) => finished.has(site.origin)).map((site) => site.requests.length);
  const before = getFinishedSiteRequests();
  expect(workDirectory.files('out')).not.toContain('summary.csv');

  gate.open();
  const second = await workDirectory.batch(...flags);
  expect(second.stderr).toContain(`${finished.size} sites finished`);
  expect(second.stdout).toContain(totals);
  expect(second.code).toBe(0);
  expect(getFinishedSiteRequests()).toEqual(before);

  const rows = workDirectory.csv();
  expect(rows.map((row) => [row.site, row.status])).toEqual(
    sites.map((site, index) => [site.origin, getStatus(index)]),
  );
  expect(workDirectory.files('out/sites')).toHaveLength(count * 0.99);
  for (const row of rows.filter(({ status }) => status === 'ok')) {
    const urls = workDirectory.json(`out/${row.file}`).urls.map((link) => link.url);
    expect(urls).toEqual(PAGES.map((page) => row.site + page));
  }
}

const timeout = 300_000;

test('a killed local batch resumes, and reports every site exactly once', { timeout }, async () => {
  await killHalfwayAndResume(createWorkingDirectory(), {
    count: 1000,
    flags: [],
    totals: '1,000 sites, 2,940 URLs: 970 ok, 10 empty, 10 truncated, 10 failed.',
  });
});

test(
  'a killed batch on a server resumes, and makes one run for each site',
  { timeout },
  async () => {
    const server = await startServer();
    onTestFinished(() => server.stop());
    await killHalfwayAndResume(createWorkingDirectory({ MAPMILL_API_KEY: API_KEY }), {
      count: 200,
      flags: ['--server', server.origin],
      totals: '200 sites, 588 URLs: 194 ok, 2 empty, 2 truncated, 2 failed.',
    });
    expect((await server.api.get('/runs?limit=1')).body.total).toBe(200);
  },
);
