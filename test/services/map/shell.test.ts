import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { getCleanEnvironment, CLI } from '../../support/cli.ts';
import { buildPageUrls, buildSiteWithSitemap, startSite, buildUrlset } from '../../support/site.ts';

let site;
let urls;
beforeAll(async () => {
  site = await startSite();
  urls = [...buildPageUrls(site.origin, 20_000), ...buildPageUrls(`${site.origin}/docs`, 600)];
  site.routes = buildSiteWithSitemap(site.origin, buildUrlset(urls));
});
afterAll(() => site.close());

function runShell(line) {
  const script = `set -o pipefail; mapmill() { "$NODE" "$CLI" "$@"; }; ${line}`;
  const env = { ...getCleanEnvironment(), NODE: process.execPath, CLI, URL: site.origin };
  return promisify(execFile)('bash', ['-c', script], { env });
}

const joinLines = (items) => items.map((item) => `${item}\n`).join('');

test('the JSON can be piped to jq', async () => {
  const { stdout } = await runShell(`mapmill map $URL --format json | jq -r '.urls[].url'`);
  expect(stdout).toBe(joinLines(urls));
});

test('a search applies before the limit', async () => {
  const { stdout } = await runShell(
    'mapmill map $URL --limit 500 --search /docs/ --format markdown',
  );
  expect(stdout).toBe(joinLines(buildPageUrls(`${site.origin}/docs`, 500)));
});

test('piping to head succeeds, with nothing on standard error', async () => {
  const output = await runShell('mapmill map $URL --format markdown | head -n 2');
  expect(output).toEqual({ stdout: joinLines(urls.slice(0, 2)), stderr: '' });
});

test('a full disk is a failure', async () => {
  await expect(runShell('mapmill map $URL > /dev/full')).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no space left'),
  });
});
