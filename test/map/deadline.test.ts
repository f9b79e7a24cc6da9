import { expect, onTestFinished, test } from 'vitest';
import { startCli } from '../support/cli.ts';
import { buildSiteWithSitemap, startSite, buildUrlset } from '../support/site.ts';

// The test's timeout is shorter than the browser's 30 s connection timeout.
test('exits at --deadline when the browser does not respond', async () => {
  const site = await startSite((origin) => buildSiteWithSitemap(origin, buildUrlset(['/a'])));
  const browser = await startSite({ '/json/version': () => {}, '/json/version/': () => {} });
  onTestFinished(async () => {
    await Promise.all([site.close(), browser.close()]);
  });
  const flags = ['--browser-mode=always', `--browser-endpoint=${browser.origin}`];

  const { child, exited } = startCli(['map', site.origin, ...flags, '--deadline=6000']);
  onTestFinished(() => void child.kill('SIGKILL'));
  const { code, stdout } = await exited;
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    urls: [{ url: `${site.origin}/a` }],
    truncated_by: 'timeout',
  });
}, 25_000);
