import { expect, test } from 'vitest';
import { waitUntil } from '../support/server.ts';
import { createGate, buildHtmlPage, buildUrlset } from '../support/site.ts';
import {
  setCatchAllRoute,
  closeSocket,
  startSiteWithSitemap,
  createWorkingDirectory,
} from './working-directory.ts';

async function mapSites(...sitemaps) {
  const workDirectory = createWorkingDirectory();
  const sites = await Promise.all(sitemaps.map(startSiteWithSitemap));
  workDirectory.list(sites);
  await workDirectory.batch();
  return { workDirectory, sites };
}

const readChanges = (workDirectory) =>
  workDirectory.csv('out/changes.csv').map((row) => `${row.change} ${new URL(row.url).pathname}`);

test('--refresh reports only the changes since the previous refresh', async () => {
  const { workDirectory, sites } = await mapSites(
    ['/gone', { loc: '/kept', lastmod: '2026-01-01' }],
    ['/same'],
  );
  sites[0].routes['/sitemap.xml'] = buildUrlset([{ loc: '/kept', lastmod: '2026-02-02' }, '/new']);
  sites[0].routes['/kept'] = buildHtmlPage();
  workDirectory.list([...sites, await startSiteWithSitemap(['/first'])]);

  const { stdout } = await workDirectory.batch('--refresh');
  expect(stdout).toContain('1 of 2 sites changed');
  expect(stdout).toContain('1 site had no previous result');
  expect(readChanges(workDirectory)).toEqual(['added /new', 'removed /gone', 'changed /kept']);
  expect(workDirectory.csv()).toMatchObject([
    { added: '1', removed: '1', changed: '1', complete: 'true' },
    { added: '0', removed: '0', changed: '0' },
    { added: '', urls: '1' },
  ]);

  await workDirectory.batch('--refresh');
  expect([readChanges(workDirectory), workDirectory.files('out/changes')]).toEqual([[], []]);
});

test('--refresh keeps the previous result of a failed or blocked site for the next comparison', async () => {
  const { workDirectory, sites } = await mapSites(['/a', '/b'], ['/c', '/d']);
  const [down, blocked] = sites;
  const healthy = sites.map((site) => ({ ...site.routes }));
  setCatchAllRoute(down, closeSocket);
  blocked.routes['/sitemap.xml'] = { status: 403 };

  const { stdout } = await workDirectory.batch('--refresh');
  expect(stdout).toContain('missing URLs are unconfirmed');
  const rows = workDirectory.csv();
  expect(rows).toMatchObject([
    { status: 'failed', file: '' },
    { status: 'empty', truncated_by: 'error', complete: 'false' },
  ]);
  expect(workDirectory.json(`out/${rows[0].previous_file}`).total).toBe(2);

  [down.routes, blocked.routes] = healthy;
  blocked.routes['/sitemap.xml'] = buildUrlset(['/c', '/d', '/e']);
  await workDirectory.batch('--refresh');
  expect(readChanges(workDirectory)).toEqual(['added /e']);
});

test('--refresh requests the pages that left the list, and reports each change once', async () => {
  const { workDirectory, sites } = await mapSites(['/a', '/live', '/moved', '/denied', '/gone']);
  const [site] = sites;
  Object.assign(site.routes, {
    '/sitemap.xml': buildUrlset(['/a']),
    '/a': buildHtmlPage(),
    '/live': buildHtmlPage(),
    '/moved': { status: 301, headers: { location: '/a' } },
    '/denied': { status: 403 },
  });
  await workDirectory.batch('--refresh');
  expect(workDirectory.csv('out/changes.csv')).toMatchObject([
    { change: 'removed', url: `${site.origin}/moved`, moved_to: `${site.origin}/a` },
    { change: 'removed', url: `${site.origin}/gone`, status_code: '404' },
    { change: 'unlisted', url: `${site.origin}/live` },
    { change: 'unconfirmed', url: `${site.origin}/denied`, reason: 'blocked' },
  ]);
  expect(workDirectory.csv()).toMatchObject([
    { removed: '2', unlisted: '1', unconfirmed: '1', complete: 'false' },
  ]);

  delete site.routes['/denied'];
  await workDirectory.batch('--refresh');
  expect(readChanges(workDirectory)).toEqual(['removed /denied']);
});

test('--refresh sends If-None-Match, and applies the stored entries after a 304', async () => {
  const statuses = [];
  const { workDirectory } = await mapSites(({ headers }, response) => {
    statuses.push(headers['if-none-match'] === '"1"' ? 304 : 200);
    response.writeHead(statuses.at(-1), { etag: '"1"' }).end(buildUrlset(['/a', '/b']));
  });
  await workDirectory.batch('--refresh');
  await workDirectory.batch('--refresh');
  expect(statuses).toEqual([200, 304, 304]);
  expect(workDirectory.csv()).toMatchObject([{ urls: '2', complete: 'true' }]);
  expect(workDirectory.files('out/.mapmill-batch/downloads')).toHaveLength(1);
});

test('an interrupted refresh resumes, and still reports the changes that it had found', async () => {
  const { workDirectory, sites } = await mapSites(['/a'], ['/b']);
  const gate = createGate(buildUrlset(['/b', '/late']));
  sites[0].routes['/sitemap.xml'] = buildUrlset(['/a', '/early']);
  sites[1].routes['/sitemap.xml'] = gate.route;
  const first = workDirectory.startBatch('--refresh');
  await gate.reached;
  await waitUntil(() => workDirectory.finished().length === 1);
  first.child.kill('SIGTERM');
  await first.exited;

  gate.open();
  sites[0].requests.length = 0;
  await workDirectory.batch('--refresh');
  expect(readChanges(workDirectory)).toEqual(['added /early', 'added /late']);
  expect(sites[0].requests).toEqual([]);
});

test('--refresh accepts new limits and rejects options that change the selection', async () => {
  const { workDirectory } = await mapSites(['/a']);
  const refused = await workDirectory.batch('--refresh', '--search', 'a');
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('search was unset') });
  expect(workDirectory.files('out/sites')).toHaveLength(1);
  expect((await workDirectory.batch('--refresh', '--timeout', '50000')).code).toBe(0);
});
