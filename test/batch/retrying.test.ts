import { expect, test } from 'vitest';
import { buildUrlset } from '../support/site.ts';
import {
  setCatchAllRoute,
  closeSocket,
  startSiteWithSitemap,
  createWorkingDirectory,
} from './working-directory.ts';

const readStatuses = (workDirectory) =>
  workDirectory.csv().map((row) => `${row.status} ${row.urls}`.trim());

test('--retry-failed maps the sites that failed or were blocked, and no others', async () => {
  const workDirectory = createWorkingDirectory();
  const sites = await Promise.all([['/a'], ['/b'], ['/c'], []].map(startSiteWithSitemap));
  const [fine, down, blocked, empty] = sites;
  const healthy = [down.routes, blocked.routes];
  setCatchAllRoute(down, closeSocket);
  setCatchAllRoute(blocked, { status: 403 });
  workDirectory.list(sites);
  await workDirectory.batch();
  expect(readStatuses(workDirectory)).toEqual(['ok 1', 'failed', 'empty 0', 'empty 0']);

  [down.routes, blocked.routes] = healthy;
  fine.requests.length = empty.requests.length = 0;
  expect((await workDirectory.batch('--retry-failed')).stderr).toContain(
    '2 sites finished, 2 to go',
  );
  expect(readStatuses(workDirectory)).toEqual(['ok 1', 'ok 1', 'ok 1', 'empty 0']);
  expect([fine.requests, empty.requests]).toEqual([[], []]);
  expect(workDirectory.csv('out/urls.csv')).toHaveLength(3);

  down.routes['/sitemap.xml'] = buildUrlset(['/b', '/new']);
  await workDirectory.batch('--refresh');
  expect(workDirectory.csv('out/changes.csv')).toMatchObject([{ url: `${down.origin}/new` }]);
});

test('--retry completes a site with a higher --limit, and keeps the result if the retry fails', async () => {
  const workDirectory = createWorkingDirectory();
  const sites = await Promise.all(
    [
      ['/a', '/b'],
      ['/c', '/d'],
    ].map(startSiteWithSitemap),
  );
  workDirectory.list(sites);
  await workDirectory.batch('--limit', '1');
  setCatchAllRoute(sites[1], closeSocket);
  await workDirectory.batch('--retry', 'truncated', '--limit', '5');
  expect(readStatuses(workDirectory)).toEqual(['ok 2', 'truncated 1']);
  expect(workDirectory.csv()[1].message).toContain('The retry failed');
});

test('a directory without a batch has nothing to retry', async () => {
  const workDirectory = createWorkingDirectory();
  const site = await startSiteWithSitemap(['/a']);
  workDirectory.list([site]);
  expect(await workDirectory.batch('--retry-failed')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('nothing to retry'),
  });
  expect(site.requests).toEqual([]);
});

test('--retry keeps the result if the retry is incomplete and has fewer URLs', async () => {
  const workDirectory = createWorkingDirectory();
  const site = await startSiteWithSitemap(['/a', '/b']);
  workDirectory.list([site]);
  await workDirectory.batch('--limit', '1');
  setCatchAllRoute(site, { status: 403 });
  await workDirectory.batch('--retry', 'truncated');
  expect(readStatuses(workDirectory)).toEqual(['truncated 1']);
  expect(workDirectory.csv()[0].message).toContain('The retry found fewer URLs');
  expect(workDirectory.csv('out/urls.csv')).toHaveLength(1);
});
