import { readFile } from 'node:fs/promises';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { startChainSite } from '../../support/chain-site.ts';
import { createGate, buildHtmlPage } from '../../support/site.ts';
import {
  getButton,
  getCard,
  expectAccessible,
  getField,
  getLink,
  getPageId,
  getUrlRows,
  useDashboard,
  waitForStatus,
} from './dashboard.ts';

const dashboard = useDashboard();
const buildLinkPage = (...paths) =>
  buildHtmlPage(paths.map((path) => `<a href="${path}">${path}</a>`).join(''));

test('reports page coverage, and Follow links crawls within robots.txt with page progress', async () => {
  const gate = createGate('<a href="/deeper">Deeper</a>');
  const site = await dashboard.addSite(
    () => [],
    () => ({
      '/robots.txt': 'User-agent: *\nDisallow: /private',
      '/sitemap.xml': undefined,
      '/': buildLinkPage('/a'),
      '/a': buildLinkPage('/deep', '/private'),
      '/deep': gate.route,
      '/deeper': buildHtmlPage(),
    }),
  );
  const page = await dashboard.open(`/runs/${(await dashboard.api.map(site.origin)).id}`);
  await waitForStatus(page, 'Partial');
  await page.getByText('Only one page’s links were read').waitFor();
  await getButton(page, 'Follow links').click();

  await page.getByText(/^Read \d of the \d pages found so far$/).waitFor();
  gate.open();
  await waitForStatus(page, 'Completed');
  await expect
    .poll(() => getUrlRows(page).allTextContents())
    .toEqual(['/', '/a', '/deep', '/deeper'].map((path) => site.origin + path));
  expect(site.requests.map(({ url }) => url)).not.toContain(`${site.origin}/private`);
});

test("shows a crawl's progress, and offers Stop and then Continue", async () => {
  const site = await startChainSite(6, 3);
  const config = { followLinks: 'always' };
  const { id } = (await dashboard.api.post('/runs', { url: site.origin, config })).body;
  const page = await dashboard.open(`/runs/${id}`);
  await page.getByText('Read 3 of the 4 pages found so far').waitFor();
  await page.getByText(/^1 queued, .* pages\/(s|min), about .* left\./).waitFor();
  await expectAccessible(page);
  await getButton(page, 'Stop').click();
  await page.getByText('The map was stopped', { exact: true }).waitFor();

  site.open();
  await getButton(page, 'Continue').click();
  await waitForStatus(page, 'Completed');
  await expect.poll(() => getUrlRows(page).allTextContents()).toEqual(site.urls);
  expect(site.getRequestCounts()).toEqual([1, 1, 1, 2, 1, 1]);
});

test('reports feed coverage and labels feed links', async () => {
  const site = await dashboard.addSite(
    () => [],
    (origin) => ({
      '/sitemap.xml': `<rss version="2.0"><channel><item><link>${origin}/post</link></item></channel></rss>`,
    }),
  );
  const page = await dashboard.open(`/runs/${(await dashboard.api.map(site.origin)).id}`);
  await page.getByText('Only a feed was found').waitFor();
  await expect
    .poll(() => getField(page, 'List of URLs').textContent())
    .toBe(`${site.origin}/postfeed`);
});

test("lists the API's audit findings and filters the URL list by each", async () => {
  const site = await dashboard.addSite(
    (origin) =>
      ['/', '/dead', '/moved', '/hidden', '/orphan', '/private'].map((path) => origin + path),
    (origin) => ({
      '/robots.txt': `User-agent: *\nDisallow: /private\nSitemap: ${origin}/sitemap.xml`,
      '/': buildLinkPage('/dead', '/moved', '/hidden', '/unlisted', '/broken'),
      '/moved': { status: 301, headers: { location: '/' } },
      '/hidden': buildHtmlPage('', '<meta name="robots" content="noindex">'),
      '/orphan': buildHtmlPage(),
      '/unlisted': buildHtmlPage(),
    }),
  );
  const page = await dashboard.open('/');
  await getField(page, 'Website').fill(site.origin);
  await getField(page, 'Audit').check();
  await getButton(page, 'Map now').click();
  const buttons = getField(page, 'Findings').getByRole('button');
  await buttons.first().waitFor();
  await expectAccessible(page);

  const { findings } = (await dashboard.api.get(`/runs/${getPageId(page)}/audit`)).body;
  expect(findings.map(({ kind }) => kind)).toEqual(
    expect.arrayContaining([
      'dead_entry',
      'redirected_entry',
      'noindex_entry',
      'disallowed_entry',
      'orphan',
      'missing_from_sitemap',
      'broken_link',
    ]),
  );
  expect((await buttons.allTextContents()).map((text) => text.toLowerCase())).toEqual(
    findings.map(({ severity, title, count }) => `${severity} ${title} ${count}`.toLowerCase()),
  );
  for (const [index, { urls }] of findings.entries()) {
    await buttons.nth(index).click();
    await expect.poll(() => getUrlRows(page).allTextContents()).toEqual(urls.map(({ url }) => url));
  }

  await page.goto(`/runs/${getPageId(page)}?finding=dead_entry`);
  await expect
    .poll(() => getCard(page, 'URLs').getByRole('listitem').allTextContents())
    .toEqual([expect.stringContaining(`404${site.origin}/dead`)]);
  await page.getByText('Linked from 1 page').click();
  const inlinks = getField(page, `Pages that link to ${site.origin}/dead`);
  expect(await inlinks.textContent()).toBe(`${site.origin}/“/dead”`);
  await expectAccessible(page);

  await getButton(page, 'Export selected finding').click();
  const [file] = await Promise.all([page.waitForEvent('download'), getLink(page, 'CSV').click()]);
  const rows = parse(await readFile(await file.path()), { columns: true });
  expect(rows).toMatchObject([{ kind: 'dead_entry', anchor_text: '/dead' }]);
});

test('lists the withheld findings of a truncated audit', async () => {
  const site = await dashboard.addSite(
    (origin) => ['/', '/a', '/b'].map((path) => origin + path),
    () => ({ '/': buildLinkPage('/a', '/b'), '/a': buildHtmlPage(), '/b': buildHtmlPage() }),
  );
  const run = await dashboard.api.map(site.origin, {
    followLinks: 'always',
    checkPages: true,
    maxPages: 1,
  });
  const page = await dashboard.open(`/runs/${run.id}`);
  await getCard(page, 'Audit').getByText('Not evaluated').first().waitFor();
  await getButton(page, 'Continue').click();
  await page.getByText('No issues were found.').waitFor();
});
