// Batch directories written by version 0.1.0, each stored as an object of paths and contents.
import { mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startSite, buildUrlset } from '../support/site.ts';
import { routes, SHOP_PAGES, SITES } from './released/sites.ts';
import { createWorkingDirectory } from './working-directory.ts';

async function restore(name) {
  const workDirectory = createWorkingDirectory();
  const files = JSON.parse(readFileSync(new URL(`released/${name}.json`, import.meta.url), 'utf8'));
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(workDirectory.path(`out/${file}`)), { recursive: true });
    workDirectory.write(`out/${file}`, text);
  }
  workDirectory.list(SITES);
  const web = await startSite(routes());
  onTestFinished(web.close);
  const getChangedUrls = (kind) =>
    workDirectory.csv('out/changes.csv').flatMap((row) => (row.change === kind ? row.url : []));
  return {
    workDirectory,
    web,
    getChangedUrls,
    batch: (...flags) => workDirectory.batch('--proxy', web.origin, ...flags),
  };
}

test('a finished directory is refreshed, and only a page that the site dropped is removed', async () => {
  const { workDirectory, web, getChangedUrls, batch } = await restore('0.1.0-finished');
  web.routes['http://shop.test/sitemap.xml'] = buildUrlset(SHOP_PAGES.slice(0, -1));
  for (const page of SHOP_PAGES.slice(0, -1))
    web.routes[new URL(page.loc ?? page, 'http://shop.test').href] ??= 'A page';
  workDirectory.write('out/urls.csv', 'mine');
  expect((await batch('--refresh', '--timeout', '20000')).code).toBe(0);

  expect(getChangedUrls('removed')).toEqual(['http://shop.test/old']);
  expect(getChangedUrls('changed')).toEqual([]);
  expect(workDirectory.csv().map((row) => row.status)).toEqual(['ok', 'partial', 'partial']);
  expect(workDirectory.read('out/urls.csv')).toBe('mine');

  await batch('--refresh');
  expect(workDirectory.csv('out/changes.csv')).toEqual([]);
});

test('--refresh accepts an explicit ignoreQueryParameters that equals the 0.1.0 default', async () => {
  const { getChangedUrls, batch } = await restore('0.1.0-finished');
  expect((await batch('--refresh', '--config', '{"ignoreQueryParameters": true}')).code).toBe(0);
  expect(getChangedUrls('removed')).toEqual([]);
});

test('resumes an interrupted refresh and upgrades its finished outcomes', async () => {
  const { workDirectory, web, getChangedUrls, batch } = await restore('0.1.0-interrupted-refresh');
  expect((await batch()).stderr).toContain('2 sites finished, 1 to go');
  expect(web.requests.filter(({ url }) => !url.includes('shop.test'))).toEqual([]);

  expect(workDirectory.csv()).toMatchObject([
    { status: 'ok', removed: '0' },
    { status: 'partial', reason: 'feed_only', added: '1', removed: '0', unconfirmed: '1' },
    { status: 'partial', reason: 'page_only' },
  ]);
  expect(getChangedUrls('unconfirmed')).toContain('http://blog.test/first');
  expect(workDirectory.csv('out/urls.csv').map((row) => row.url)).toContain(
    'http://blog.test/third',
  );
});
