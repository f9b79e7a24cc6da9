import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, expect, test } from 'vitest';
import { runCli, createTempDirectory } from '../support/cli.ts';
import { buildPageUrls, buildSitemapIndex, startSite, buildUrlset } from '../support/site.ts';
import { mapJson } from './map-command.ts';

const SITE = 'http://site.test';
const directory = createTempDirectory();
const cliOptions = { cwd: directory.path };
const save = (name, content) => writeFileSync(join(directory.path, name), content);
// A proxy that responds with 404 for every host.
const proxy = await startSite();
afterAll(async () => {
  await proxy.close();
  directory.remove();
});

test('maps a sitemap in a local file, with no request', async () => {
  save('my map.xml.gz', gzipSync(buildUrlset(['/a', `${SITE}/b`])));
  const result = await mapJson(['my map.xml.gz', '--proxy', proxy.origin], cliOptions);
  expect(result).toMatchObject({
    url: `${SITE}/`,
    list: [`${SITE}/a`, `${SITE}/b`],
    complete: true,
  });
  expect(proxy.requests).toEqual([]);
});

test.each([
  ['./absent', undefined, 'There is no file ./absent'],
  ['absent.xml', undefined, 'There is no file absent.xml'],
  ['notes.txt', 'Buy milk.', 'not a sitemap, feed or list'],
])('rejects %s as a usage error with the cause', async (name, content, message) => {
  if (content) save(name, content);
  expect(await runCli(['map', name], cliOptions)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});

test("a file's index cannot lead to a private address", async () => {
  save('index.xml', buildSitemapIndex([`${proxy.origin}/private.xml`]));
  expect(await mapJson(['index.xml'], cliOptions)).toMatchObject({
    list: [],
    truncated_by: 'error',
  });
  expect(proxy.requests).toEqual([]);
});

test('--format sitemap needs a directory above 50,000 URLs, and its index maps back to them', async () => {
  const urls = buildPageUrls(SITE, 50_001);
  save('urls.txt', urls.join('\n'));
  const asSitemap = ['map', 'urls.txt', '--format', 'sitemap'];
  expect(await runCli(asSitemap, cliOptions)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--out'),
  });

  expect(await runCli([...asSitemap, '--out', 'site'], cliOptions)).toMatchObject({
    code: 0,
    stdout: '',
  });
  expect(readdirSync(join(directory.path, 'site'))).toEqual([
    'sitemap-1.xml',
    'sitemap-2.xml',
    'sitemap.xml',
  ]);
  const { list } = await mapJson(['site/sitemap.xml', '--proxy', proxy.origin], cliOptions);
  expect(list.join()).toBe(urls.join());
});

test('a small sitemap is the same on standard output and in a directory', async () => {
  save('small.xml', buildUrlset([{ loc: `${SITE}/a?id=1&amp;b`, lastmod: '2026-08-01' }]));
  const asSitemap = ['map', 'small.xml', '--format', 'sitemap'];
  const { stdout } = await runCli(asSitemap, cliOptions);
  expect(stdout).toContain(
    `<url><loc>${SITE}/a?id=1&amp;b</loc><lastmod>2026-08-01</lastmod></url>`,
  );
  await runCli([...asSitemap, '--out', 'small'], cliOptions);
  expect(readFileSync(join(directory.path, 'small/sitemap.xml'), 'utf8')).toBe(stdout);
});

test('HTTP_PROXY carries the requests, except to loopback', async () => {
  const env = { HTTP_PROXY: proxy.origin, NO_PROXY: '', no_proxy: '' };
  const local = await startSite({}, { host: '127.0.0.2' });
  await mapJson([local.origin], { env });
  await local.close();
  expect(proxy.requests.filter(({ url }) => url.startsWith(local.origin))).toEqual([]);
  await mapJson(['http://proxied.test'], { env });
  expect(proxy.requests.map(({ url }) => url)).toContain('http://proxied.test/robots.txt');
});

test('does not treat a missing file in an existing directory as a URL', async () => {
  mkdirSync(join(cliOptions.cwd, 'localhost'));
  expect(
    await runCli(['map', 'localhost/absent.xml', '--proxy', proxy.origin], cliOptions),
  ).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('There is no file localhost/absent.xml'),
  });
});
