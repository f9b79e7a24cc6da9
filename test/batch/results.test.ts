import { mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { buildHtmlPage, buildPageUrls } from '../support/site.ts';
import {
  setCatchAllRoute,
  closeSocket,
  startSiteWithSitemap,
  createWorkingDirectory,
} from './working-directory.ts';

test("writes the output of mapmill map to each site's file", async () => {
  const workDirectory = createWorkingDirectory();
  const site = await startSiteWithSitemap([{ loc: '/a', lastmod: '2026-01-01' }, '/b']);
  workDirectory.list([site]);
  await workDirectory.batch();
  expect(workDirectory.read(`out/${workDirectory.csv()[0].file}`)).toBe(
    (await workDirectory.run('map', site.origin)).stdout,
  );
});

test('reports a reason for every site and row whose status is not ok', async () => {
  const workDirectory = createWorkingDirectory();
  const [ok, empty, long] = await Promise.all(
    [['/a'], [], ['/a', '/b', '/c']].map(startSiteWithSitemap),
  );
  const down = setCatchAllRoute(await startSiteWithSitemap([]), closeSocket);
  workDirectory.list([ok, empty, long, down, '=cmd()\u001b[2J', `${ok.origin}/`]);
  const { code, stdout, stderr } = await workDirectory.batch('--limit', '2');

  expect(code).toBe(0);
  expect(stderr).toContain('4 sites, 1 duplicate, 1 invalid row.');
  expect(workDirectory.csv()).toMatchObject([
    { site: ok.origin, status: 'ok', urls: '1', reason: '' },
    { site: empty.origin, status: 'empty', urls: '0', reason: 'sitemap_no_entries' },
    { site: long.origin, status: 'truncated', urls: '2', reason: 'limit' },
    { site: down.origin, status: 'failed', reason: 'SITE_UNREACHABLE', file: '' },
    { site: "'=cmd() [2J", status: 'invalid', row: '5' },
  ]);
  expect(stdout).toMatch(
    /empty +0 +sitemap_no_entries.*truncated +2 +limit.*failed +SITE_UNREACHABLE/s,
  );
  expect(stdout).not.toContain('\u001b');
});

test('reports a map from a single page as partial', async () => {
  const workDirectory = createWorkingDirectory();
  const site = await startSiteWithSitemap([]);
  site.routes = { '/': buildHtmlPage('<a href="/a">A</a>') };
  workDirectory.list([site]);
  expect((await workDirectory.batch()).stdout).toContain('0 ok, 1 partial');
  expect(workDirectory.csv()).toMatchObject([
    { status: 'partial', reason: 'page_only', coverage: 'page' },
  ]);
});

test("the summary keeps the list's own columns, also those of a repeated site", async () => {
  const workDirectory = createWorkingDirectory();
  const { origin } = await startSiteWithSitemap(['/a']);
  workDirectory.list([
    'Account;Website;Status',
    `007;${origin};=new`,
    '008;TBD;lead',
    `009;${origin}/;"won; paid"`,
    `007;${origin};`,
  ]);
  expect((await workDirectory.batch()).stdout).toContain('1 site, 1 URL: 1 ok');
  const rows = workDirectory.csv();
  expect(rows).toMatchObject([
    { Account: '007', status: 'ok', input_Status: "'=new" },
    { Account: '008', status: 'invalid', input_Status: 'lead' },
    { Account: '009', status: 'duplicate', input_Status: 'won; paid', file: rows[0].file },
  ]);
  expect(workDirectory.csv('out/urls.csv')).toHaveLength(1);
});

test('writes every link of every site to urls.csv, in list order', async () => {
  const workDirectory = createWorkingDirectory();
  const paths = buildPageUrls('', 9000);
  const large = await startSiteWithSitemap(paths);
  const small = await startSiteWithSitemap([{ loc: '/a', lastmod: '2026-01-01', priority: 1 }]);
  small.routes['/'] = buildHtmlPage('<a href="/b">Größe, "XL"},{"url":</a>');
  workDirectory.list([
    large,
    setCatchAllRoute(await startSiteWithSitemap([]), closeSocket),
    await startSiteWithSitemap([]),
    small,
  ]);
  await workDirectory.batch();

  const rows = workDirectory.csv('out/urls.csv');
  expect(rows.slice(0, -2).map((row) => row.url)).toEqual(paths.map((path) => large.origin + path));
  expect(rows.slice(-2)).toMatchObject([
    { site: small.origin, source: 'sitemap', lastmod: '2026-01-01T00:00:00Z', priority: '1.0' },
    { site: small.origin, source: 'page', title: 'Größe, "XL"},{"url":' },
  ]);
});

test('does not overwrite an existing urls.csv', async () => {
  const workDirectory = createWorkingDirectory();
  const { origin } = await startSiteWithSitemap(['/a']);
  workDirectory.write('urls.csv', origin);
  for (const flags of [[], ['--refresh']]) {
    const { stdout } = await workDirectory.run('batch', 'urls.csv', '--out', '.', ...flags);
    expect(stdout).toContain('URLs: mapped-urls.csv');
  }
  expect(workDirectory.read('urls.csv')).toBe(origin);
  expect(workDirectory.csv('mapped-urls.csv')).toMatchObject([{ url: `${origin}/a` }]);
});

test('a batch in which no site could be mapped fails', async () => {
  const workDirectory = createWorkingDirectory();
  workDirectory.list([setCatchAllRoute(await startSiteWithSitemap([]), closeSocket)]);
  expect(await workDirectory.batch()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('1 failed'),
  });
});

test('preserves existing files in the --out directory', async () => {
  const workDirectory = createWorkingDirectory();
  workDirectory.list([await startSiteWithSitemap(['/a'])]);
  mkdirSync(workDirectory.path('out'));
  workDirectory.write('out/summary.csv', 'mine');
  expect(await workDirectory.batch()).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"summary.csv"'),
  });
  expect(workDirectory.files('out')).toEqual(['summary.csv']);

  expect((await workDirectory.run('batch', 'list.txt', '--out', '.')).code).toBe(0);
  expect(workDirectory.read('out/summary.csv')).toBe('mine');
  expect(workDirectory.csv('summary.csv')).toHaveLength(1);
});

test('maps nothing with an invalid option, and starts a new batch once it is corrected', async () => {
  const workDirectory = createWorkingDirectory();
  workDirectory.list([await startSiteWithSitemap(['/a', '/b'])]);
  const wrong = await workDirectory.batch('--config', '{"includePaths": ["("]}');
  expect(wrong).toMatchObject({ code: 2, stderr: expect.stringContaining('includePaths') });
  expect((await workDirectory.batch('--config', '{"includePaths": ["a"]}')).code).toBe(0);
  expect(workDirectory.csv()).toMatchObject([{ urls: '1' }]);
});

test('header values are not written to the directory', async () => {
  const workDirectory = createWorkingDirectory();
  workDirectory.list([await startSiteWithSitemap(['/a'])]);
  await workDirectory.batch('--config', '{"headers": {"cookie": "hunter2"}}');
  expect(workDirectory.read('out/.mapmill-batch/plan.json')).toContain('"headers":["cookie"]');
});

test('--dry-run prints the sites and writes no files', async () => {
  const workDirectory = createWorkingDirectory();
  const site = await startSiteWithSitemap(['/a']);
  workDirectory.list(['url', site, 'n/a']);
  const { stdout, stderr } = await workDirectory.batch('--dry-run');
  expect(stdout).toBe(`${site.origin}\n`);
  expect(stderr).toContain('Row 3');
  expect([site.requests, workDirectory.files('.')]).toEqual([[], ['list.txt']]);
});
