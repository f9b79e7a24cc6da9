import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mapOptionsSchema } from '@mapmill/contracts';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { runCli, createTempDirectory } from '../support/cli.ts';
import {
  createGate,
  buildRobotsTxt,
  buildSiteWithSitemap,
  startSite,
  buildUrlset,
} from '../support/site.ts';
import { buildConfigFlag, mapJson } from './map-command.ts';

const PATHS = ['/blog/api', '/docs/caf%C3%A9', '/docs/api', '/private/a'];

const directory = createTempDirectory();
let site;
beforeAll(async () => {
  site = await startSite((origin) => ({
    ...buildSiteWithSitemap(origin, buildUrlset(PATHS.map((path) => origin + path))),
    '/robots.txt': `User-agent: *\nDisallow: /private\nSitemap: ${origin}/sitemap.xml\n`,
  }));
});
afterAll(async () => {
  await site.close();
  directory.remove();
});

async function mapPaths(args, options = {}) {
  const { list } = await mapJson([site.origin, ...args], options);
  return list.map((url) => url.slice(site.origin.length));
}

test.each([
  [['--limit', '2'], PATHS.slice(0, 2)],
  [['--search', '/docs/'], PATHS.slice(1, 3)],
  [['--search', 'docs api'], []],
  [
    ['--search-words', 'api blog'],
    ['/blog/api', '/docs/api'],
  ],
  [['--include', '^/docs/', '--include', 'blog', '--exclude', 'api'], ['/docs/caf%C3%A9']],
  [['--check-pages', '--max-pages', '2', '--language', 'en'], PATHS.slice(0, 3)],
  [
    ['--follow-links', 'always', '--depth', '1'],
    [...PATHS.slice(0, 3), '/'],
  ],
  [['--respect-robots-txt'], PATHS.slice(0, 3)],
  [buildConfigFlag({ excludePaths: ['^/docs/'] }), ['/blog/api', '/private/a']],
  [buildConfigFlag({ respectRobotsTxt: true }), PATHS.slice(0, 3)],
  [['--limit', '1', ...buildConfigFlag({ limit: 3 })], ['/blog/api']],
  [['--search-words', 'x blog', ...buildConfigFlag({ searchMode: 'phrase' })], ['/blog/api']],
])('%j lists %j', async (args, expected) => {
  expect(await mapPaths(args)).toEqual(expected);
});

const CONFIG = '{\r\n  "search": "café"\r\n}\r\n';

test.each([
  ['UTF-8', Buffer.from(CONFIG)],
  ['UTF-8 with a byte order mark', Buffer.from(`\uFEFF${CONFIG}`)],
  ["PowerShell's UTF-16", Buffer.from(`\uFEFF${CONFIG}`, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\uFEFF${CONFIG}`, 'utf16le').swap16()],
])('--config reads a file saved as %s', async (name, bytes) => {
  writeFileSync(join(directory.path, name), bytes);
  expect(await mapPaths(['--config', `@${join(directory.path, name)}`])).toEqual([
    '/docs/caf%C3%A9',
  ]);
});

test('--config @- reads standard input', async () => {
  expect(await mapPaths(['--config', '@-'], { input: CONFIG })).toEqual(['/docs/caf%C3%A9']);
});

test('rejects a --config file in a Windows code page', async () => {
  const input = Buffer.from(CONFIG, 'latin1');
  const { code, stderr } = await runCli(['map', site.origin, '--config', '@-'], { input });
  expect([code, stderr]).toEqual([2, expect.stringContaining('Save it as UTF-8')]);
});

test.each([
  ['--deadline', 'timeout'],
  ['--timeout', 'error'],
])('%s ends a map that waits on a sitemap, truncated by %s', async (flag, cause) => {
  const stalled = await startSite((origin) => buildSiteWithSitemap(origin, createGate('').route));
  const result = await mapJson([stalled.origin, flag, '1000']).finally(stalled.close);
  expect(result).toMatchObject({ truncated: true, truncated_by: cause });
  expect(result.stderr).toContain(`warning: ${result.warnings[0]}`);
});

test('a private host other than the seed needs MAPMILL_ALLOW_NETWORKS', async () => {
  const cdn = await startSite({}, { host: '127.0.0.2' });
  const shop = await startSite({ '/robots.txt': buildRobotsTxt(`${cdn.origin}/map.xml`) });
  cdn.routes['/map.xml'] = buildUrlset([`${shop.origin}/a`]);

  expect((await mapJson([shop.origin])).stderr).toContain('MAPMILL_ALLOW_NETWORKS');
  expect(cdn.requests).toEqual([]);
  const env = { MAPMILL_ALLOW_NETWORKS: '127.0.0.3, 127.0.0.2/32' };
  expect((await mapJson([shop.origin], { env })).list).toEqual([`${shop.origin}/a`]);
  await Promise.all([cdn.close(), shop.close()]);
});

test('--help names every option of --config', async () => {
  const { code, stdout } = await runCli(['map', '--help']);
  const listed = /Options for --config:(.*?)\n\n/s.exec(stdout)[1].match(/\w+/g);
  expect([code, listed]).toEqual([0, Object.keys(mapOptionsSchema.shape)]);
});
