// Tests third-party Python packages from PyPI against a real server. Firecrawl's JavaScript SDK is
// tested in test/api.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startSiteWithSitemap, createWorkingDirectory } from '../../batch/working-directory.ts';
import { createTempDirectory } from '../../support/cli.ts';
import { API_KEY, startServer } from '../../support/server.ts';
import { createGate, buildHtmlPage, buildPageUrls } from '../../support/site.ts';
import { pipInstall } from '../sdk/python-environment.ts';

const directory = createTempDirectory();
let binDirectory;
let server;
beforeAll(async () => {
  [server, binDirectory] = await Promise.all([
    startServer(),
    pipInstall(directory.path, '--requirement', join(import.meta.dirname, 'requirements.txt')),
  ]);
});
afterAll(async () => {
  await server?.stop();
  directory.remove();
});

const runPython = (args, env = {}) =>
  promisify(execFile)(join(binDirectory, 'python'), ['-B', ...args], {
    cwd: import.meta.dirname,
    env,
  });

test.for(['bulkgrid', 'firecrawl'])(
  '%s works with only its base URL and key changed',
  async (name) => {
    const env = {
      SERVER: server.origin,
      API_KEY,
      SITE: (await startSiteWithSitemap(['/docs', '/blog'])).origin,
      SLOW_SITE: (await startSiteWithSitemap(createGate('').route)).origin,
    };
    const { stderr } = await runPython(['-m', 'unittest', `${name}_tests`], env);
    expect(stderr).toMatch(/^Ran [1-9].*\s+OK$/m);
  },
);

test('pandas and DuckDB load a batch export whose last rows have different formats', async () => {
  // More rows than DuckDB samples to decide the quoting and the types.
  const plain = buildPageUrls('', 25_000).map((loc) => ({
    loc,
    lastmod: '2026-01-01',
    priority: 1,
  }));
  const irregularSite = await startSiteWithSitemap([
    { loc: '/month', lastmod: '2026-03' },
    { loc: '/time', lastmod: '2026-03-04T12:00:00+02:00', priority: 0.5 },
  ]);
  irregularSite.routes['/'] = buildHtmlPage('<a href="/size">Größe, "XL"</a>');
  const workingDirectory = createWorkingDirectory({
    MAPMILL_URL: server.origin,
    MAPMILL_API_KEY: API_KEY,
  });
  workingDirectory.list([await startSiteWithSitemap(plain), irregularSite]);
  const [, id] = /batch ([\w-]{36})/.exec((await workingDirectory.batch('--server')).stderr);
  workingDirectory.write(
    'export.csv',
    (await workingDirectory.run('runs', 'export', '--batch', id)).stdout,
  );

  const expected = {
    rows: 25_003,
    title: 'Größe, "XL"',
    lastmod: '2026-03-04T10:00:00+00:00',
    priority: 0.5,
  };
  for (const file of ['out/urls.csv', 'export.csv']) {
    const { stdout } = await runPython(['load_table.py', workingDirectory.path(file)]);
    expect(JSON.parse(stdout)).toEqual({ pandas: expected, duckdb: expected });
  }
});
