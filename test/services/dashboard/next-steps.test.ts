import { expect, test } from 'vitest';
import { buildHtmlPage, buildPageUrls } from '../../support/site.ts';
import {
  getButton,
  getDescription,
  expectAccessible,
  getField,
  getPageId,
  getUrlRows,
  useDashboard,
} from './dashboard.ts';

const dashboard = useDashboard();

async function openMap(config) {
  const site = await dashboard.addSite((origin) => buildPageUrls(origin, 12));
  const run = await dashboard.api.map(site.origin, config);
  return { site, page: await dashboard.open(`/runs/${run.id}`) };
}

test('a run truncated by limit suggests a higher limit and keeps the other options', async () => {
  const { page } = await openMap({ limit: 5, excludePaths: ['/0$'] });
  await page.getByText('Stopped at the limit of 5 URLs', { exact: true }).waitFor();
  await getButton(page, 'Download').click();
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await getButton(page, 'Map up to 100,000 URLs').click();
  await page.getByText('Showing all 11 URLs').waitFor();
});

test('a run with no search match suggests removing the search', async () => {
  const { page } = await openMap({ search: 'zebra' });
  await page.getByText('Nothing matches “zebra”').waitFor();
  await expectAccessible(page);
  await getButton(page, 'Map without the search').click();
  await page.getByText('Showing all 12 URLs').waitFor();
});

test('a suggested change on a run with headers asks for their values', async () => {
  const { site, page } = await openMap({ limit: 5, headers: { 'X-Token': 'first' } });
  await getButton(page, 'Map up to 100,000 URLs').click();
  await expect
    .poll(() => getDescription(getField(page, 'Headers')))
    .toMatch(/Type the value of “X-Token” again/);

  await getField(page, 'Headers').fill('X-Token: second');
  await getButton(page, 'Map now').click();
  await expect.poll(() => getUrlRows(page).count()).toBe(12);
  expect((await dashboard.api.waitForRun(getPageId(page))).config.limit).toBe(100_000);
  expect(new Set(site.requests.map(({ headers }) => headers['x-token']))).toEqual(
    new Set(['first', 'second']),
  );
});

test('the queries_removed warning suggests keeping query strings', async () => {
  const site = await dashboard.addSite((origin) => [
    `${origin}/item?flavour=mint`,
    `${origin}/item?flavour=lime`,
  ]);
  const page = await dashboard.open(`/runs/${(await dashboard.api.map(site.origin)).id}`);
  await page.getByText('Showing the only URL').waitFor();
  expect(await getField(page, 'Warnings').textContent()).not.toContain('ignoreQueryParameters');
  await getButton(page, 'Map with query strings').click();
  await page.getByText('Showing all 2 URLs').waitFor();
});

test('a sitemap that responds 403 suggests following links, which finds its pages', async () => {
  const site = await dashboard.addSite(
    () => [],
    () => ({
      '/sitemap.xml': { status: 403, body: 'Forbidden' },
      '/': buildHtmlPage('<a href="/a">A</a>'),
      '/a': buildHtmlPage('<a href="/deep">Deep</a>'),
      '/deep': buildHtmlPage(),
    }),
  );
  const page = await dashboard.open(`/runs/${(await dashboard.api.map(site.origin)).id}`);
  await page.getByText('The site denied access to a sitemap (HTTP 403)').waitFor();
  await getButton(page, 'Follow links').click();
  await expect.poll(() => getUrlRows(page).allTextContents()).toContain(`${site.origin}/deep`);
  await getButton(page, 'Change the options').waitFor();
});
