import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createTempDirectory, runCli } from '../support/cli.ts';
import { buildHtmlPage, buildUrlset, startSite } from '../support/site.ts';

async function startTestSite() {
  const site = await startSite({
    '/a': buildHtmlPage(),
    '/old': { status: 301, headers: { location: '/a' } },
    '/slow': () => {},
  });
  onTestFinished(site.close);
  return site;
}

test('check prints a CSV row for each row of a table, and exits with 0', async () => {
  const { origin } = await startTestSite();
  const input = `Name,URL\nA,${origin}/a\nB,n/a\n\nC,${origin}/old\nD,${origin}/a\nE,${origin}/gone\n`;
  const { code, stdout, stderr } = await runCli(['check', '-', '--format', 'csv'], { input });
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => line.split(',', 6).join()),
  ).toEqual([
    'row,url,original_url,outcome,status_code,final_status_code',
    `2,${origin}/a,,ok,200,200`,
    '3,n/a,,invalid,,',
    `5,${origin}/old,,redirect,301,200`,
    `6,${origin}/a,,ok,200,200`,
    `7,${origin}/gone,,dead,404,404`,
  ]);
  expect({ code, stderr }).toEqual({
    code: 0,
    stderr: '5 URLs: 2 ok, 1 redirect, 1 dead, 1 invalid.\n',
  });
});

test('check --rewrite-origin requests the new origin with the headers, and --fail-on exits with 1', async () => {
  const site = await startTestSite();
  const input = buildUrlset(['https://old.test/old', 'https://old.test/gone']);
  const flags = [
    '--rewrite-origin',
    `old.test=${site.origin}`,
    '--header',
    'X-Token: 1',
    '--fail-on',
    'error',
  ];
  const { code, stdout, stderr } = await runCli(['check', '-', ...flags, '--proxy', site.origin], {
    input,
  });
  expect(JSON.parse(stdout)).toMatchObject({
    urls: [
      { url: `${site.origin}/old`, original_url: 'https://old.test/old', outcome: 'redirect' },
      { url: `${site.origin}/gone`, outcome: 'dead' },
    ],
    total: 2,
    counts: { dead: 1 },
  });
  expect(site.requests.every(({ headers }) => headers['x-token'] === '1')).toBe(true);
  expect({ code, stderr }).toMatchObject({ code: 1, stderr: expect.stringContaining('dead (1)') });
});

test("check applies the address guard to a sitemap's hosts", async () => {
  const site = await startTestSite();
  const { stdout } = await runCli(['check', '-', '--format', 'text'], {
    input: buildUrlset([`${site.origin}/a`]),
  });
  expect(stdout).toMatch(/^failed .*MAPMILL_ALLOW_NETWORKS/);
  expect(site.requests).toEqual([]);
});

test('check fails under any --fail-on if --deadline leaves a row unchecked', async () => {
  const { origin } = await startTestSite();
  const args = ['check', '-', '--deadline', '50', '--fail-on', 'dead', '--format', 'ndjson'];
  const { code, stdout } = await runCli(args, { input: `${origin}/slow` });
  expect(JSON.parse(stdout)).toEqual({ row: 1, url: `${origin}/slow`, outcome: 'unchecked' });
  expect(code).toBe(1);
});

test('map FILE --check-pages refers to mapmill check', async () => {
  const { origin } = await startTestSite();
  const directory = createTempDirectory();
  onTestFinished(directory.remove);
  const path = join(directory.path, 'list.txt');
  writeFileSync(path, `${origin}/a\n`);
  const env = { MAPMILL_ALLOW_NETWORKS: '127.0.0.1/32' };
  expect((await runCli(['map', path, '--check-pages'], { env })).stderr).toContain('mapmill check');
});
