import { parse } from 'csv-parse/sync';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { runCli } from '../support/cli.ts';
import { buildHtmlPage, buildSiteWithSitemap, startSite, buildUrlset } from '../support/site.ts';
import { mapJson } from './map-command.ts';

const TERMINAL_CONTROL = /[^\P{Cc}\n]|\u202e/u;
const SEAM = 'a},{"url":"b';

let site;
let links;
beforeAll(async () => {
  site = await startSite((origin) => ({
    ...buildSiteWithSitemap(
      origin,
      buildUrlset([
        { loc: `${origin}/a,b`, lastmod: '2026-08-01', changefreq: 'daily', priority: 0.8 },
        `${origin}/plain`,
      ]),
    ),
    '/': buildHtmlPage(`<a href="/seam">${SEAM}</a><a href="/sum">=1+1</a>`),
    '/controls': buildHtmlPage('<a href="/x">a\u001b[2Jb\u009b2Jc\u007fd\u202ee</a>'),
  }));
  const { origin } = site;
  links = [
    {
      url: `${origin}/a,b`,
      source: 'sitemap',
      lastmod: '2026-08-01',
      changefreq: 'daily',
      priority: 0.8,
    },
    { url: `${origin}/plain`, source: 'sitemap' },
    { url: `${origin}/seam`, source: 'page', title: SEAM },
    { url: `${origin}/sum`, source: 'page', title: '=1+1' },
  ];
});
afterAll(() => site.close());

const readOutput = async (format, ...args) =>
  (await runCli(['map', site.origin, '--format', format, ...args])).stdout;

test('the default output is the result as JSON, with its links under urls', async () => {
  const result = await mapJson([site.origin]);
  expect(result).toMatchObject({
    success: true,
    url: `${site.origin}/`,
    urls: links,
    total: 4,
    truncated: false,
    truncated_by: null,
    sitemaps: [`${site.origin}/sitemap.xml`],
    page_status_code: 200,
    reason: null,
    stderr: '',
  });
  expect(result).not.toHaveProperty('links');
});

test('--format markdown prints one URL per line', async () => {
  expect(await readOutput('markdown')).toBe(links.map((link) => `${link.url}\n`).join(''));
});

test('--format ndjson prints one link per line', async () => {
  const lines = (await readOutput('ndjson')).trimEnd().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toEqual(links);
});

test('--format csv prints a header, quotes cells and escapes formulas', async () => {
  const rows = parse(await readOutput('csv'));
  expect(rows.map((row) => row.slice(0, 6))).toEqual([
    ['url', 'source', 'title', 'lastmod', 'changefreq', 'priority'],
    [`${site.origin}/a,b`, 'sitemap', '', '2026-08-01', 'daily', '0.8'],
    [`${site.origin}/plain`, 'sitemap', '', '', '', ''],
    [`${site.origin}/seam`, 'page', SEAM, '', '', ''],
    [`${site.origin}/sum`, 'page', "'=1+1", '', '', ''],
  ]);
});

test.each(['json', 'ndjson', 'csv'])("a site's text sends no escape code in %s", async (format) => {
  const { stdout, stderr } = await runCli(['map', `${site.origin}/controls`, '--format', format]);
  expect(stdout).toContain('2Jc');
  expect(stdout + stderr).not.toMatch(TERMINAL_CONTROL);
});

test('an empty map succeeds in every format and reports its reason', async () => {
  const result = await mapJson([site.origin, '--search', 'absent']);
  expect(result).toMatchObject({ urls: [], reason: 'search_no_match' });
  expect(result.stderr).toContain('Nothing matches “absent” (search_no_match)');
  expect(await readOutput('markdown', '--search', 'absent')).toBe('');
  expect(await readOutput('csv', '--search', 'absent')).toMatch(/^url,[a-z\d_,]+\n$/);
});
