import { expect, onTestFinished, test } from 'vitest';
import { runCli } from '../support/cli.ts';
import { buildHtmlPage, buildRobotsTxt, buildUrlset, startSite } from '../support/site.ts';

test.for(['map', 'audit'])(
  '%s sends URL credentials only to the seed host, and --no-respect-robots-txt applies to a crawl',
  async (command) => {
    const other = await startSite({ '/sitemap.xml': buildUrlset([]) });
    const site = await startSite({
      '/': buildHtmlPage('<a href="/private">Private</a>'),
      '/private': buildHtmlPage('Private'),
      '/robots.txt': `${buildRobotsTxt(`${other.origin}/sitemap.xml`)}Disallow: /private\n`,
    });
    onTestFinished(() => Promise.all([site.close(), other.close()]));

    const seed = site.origin.replace('//', '//ann:seed-password@');
    const flags = ['--follow-links', 'always', '--no-respect-robots-txt', '--format', 'json'];
    const { code, stdout, stderr } = await runCli([command, seed, ...flags]);
    expect(code).toBe(0);
    expect(stdout + stderr).not.toContain('seed-password');
    expect(site.requests.map(({ url }) => url)).toContain(`${site.origin}/private`);
    const listAuthorizations = ({ requests }) => [
      ...new Set(requests.map(({ headers }) => headers.authorization)),
    ];
    expect(listAuthorizations(site)).toEqual([`Basic ${btoa('ann:seed-password')}`]);
    expect(listAuthorizations(other)).toEqual([undefined]);
  },
);
