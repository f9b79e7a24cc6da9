import { afterEach, expect, test } from 'vitest';
import { startCli } from '../support/cli.ts';
import { waitUntil } from '../support/server.ts';
import {
  createGate,
  buildPageUrls,
  buildSitemapIndex,
  buildSiteWithSitemap,
  startSite,
  buildUrlset,
} from '../support/site.ts';

let site;
afterEach(() => site.close());

/** Starts a map whose second sitemap is blocked, and waits for the links of the first. */
async function startHalfDoneMap(format) {
  site = await startSite();
  const { origin } = site;
  const second = createGate(buildUrlset(buildPageUrls(origin, 3, 3)));
  site.routes = {
    ...buildSiteWithSitemap(origin, buildSitemapIndex([`${origin}/1.xml`, `${origin}/2.xml`])),
    '/1.xml': buildUrlset(buildPageUrls(origin, 3)),
    '/2.xml': second.route,
  };
  const command = startCli(['map', origin, '--format', format]);
  await waitUntil(() => command.output.stdout.includes('/page/2'));
  return { ...command, second };
}

test.each(['json', 'markdown', 'ndjson', 'csv'])(
  '%s is printed while the map is in progress',
  async (format) => {
    const { exited, second } = await startHalfDoneMap(format);
    second.open();
    const { code, stdout } = await exited;
    expect([code, stdout.match(/http:[^"]*?\/page\/\d/g)]).toEqual([
      0,
      buildPageUrls(site.origin, 6),
    ]);
  },
);

test.each([
  ['SIGINT', 130],
  ['SIGTERM', 143],
])('%s leaves valid JSON that is marked as truncated', async (signal, exitCode) => {
  const { child, exited } = await startHalfDoneMap('json');
  child.kill(signal);
  const { code, stdout } = await exited;
  expect(code).toBe(exitCode);
  expect(JSON.parse(stdout)).toMatchObject({
    urls: buildPageUrls(site.origin, 3).map((url) => ({ url })),
    total: 3,
    truncated: true,
    diagnostics: expect.arrayContaining([expect.objectContaining({ code: 'stopped' })]),
  });
});

test('SIGINT leaves complete lines and a truncation warning', async () => {
  const { child, exited } = await startHalfDoneMap('markdown');
  child.kill('SIGINT');
  const { code, stdout, stderr } = await exited;
  expect([code, stdout]).toEqual([130, `${buildPageUrls(site.origin, 3).join('\n')}\n`]);
  expect(stderr).toMatch(/warning: .*stopped/);
});

test('exits silently when stdout is closed', async () => {
  const { child, exited, second } = await startHalfDoneMap('markdown');
  child.stdout.destroy();
  second.open();
  expect(await exited).toMatchObject({ code: 0, stderr: '' });
});
