import { expect, test } from 'vitest';
import { buildPageUrls } from '../../support/site.ts';
import {
  getButton,
  expectAccessible,
  getField,
  blockRequests,
  getLink,
  getRunRows,
  getStatuses,
  useDashboard,
} from './dashboard.ts';

const dashboard = useDashboard();

async function addBlockedSite() {
  const { site, gate } = await dashboard.addBlockedSite();
  return { site, gate, listing: `/runs/maps?q=${encodeURIComponent(site.origin)}` };
}

test('shows an empty state that links to the playground', async () => {
  const page = await dashboard.open('/');
  await getLink(page.getByRole('group', { name: 'Runs' }), 'Maps').click();
  await page.getByText('No maps yet').waitFor();
  await expectAccessible(page);
  await getLink(page, 'Map your first site').click();
  await getField(page, 'Website').waitFor();
});

test('stores the search, status and page of the listing in the URL', async () => {
  const site = await dashboard.addSite((origin) => buildPageUrls(origin, 1));
  await Promise.all(buildPageUrls(site.origin, 23).map((url) => dashboard.api.map(url)));
  const page = await dashboard.open('/runs/maps');
  await page.getByText('1–20 of 23').waitFor();
  await getButton(page, 'Next page').click();
  await expect.poll(() => getRunRows(page).count()).toBe(3);

  await getField(page, 'Search by website or ID').pressSequentially('PAGE/2');
  await page.getByText('1–4 of 4').waitFor();
  await page.reload();
  await page.getByText('1–4 of 4').waitFor();
  await getField(page, 'Status').selectOption('Failed');
  await getButton(page, 'Clear the filters').click();
  await page.getByText('1–20 of 23').waitFor();
  await expect.poll(() => getField(page, 'Search by website or ID').inputValue()).toBe('');

  await page.goto('/runs/maps?page=9');
  await page.getByText('21–23 of 23').waitFor();
});

test("updates a run's status in the listing without a reload", async () => {
  const { site, gate, listing } = await addBlockedSite();
  await dashboard.api.post('/runs', { url: site.origin });
  const page = await dashboard.open(listing);
  await expect.poll(() => getStatuses(page)).toEqual(['Processing']);
  gate.open();
  await expect.poll(() => getStatuses(page)).toEqual(['Completed']);
});

test('cancels, retries and deletes runs in bulk', async () => {
  const { site, gate, listing } = await addBlockedSite();
  await dashboard.api.map(site.origin, { sitemapMode: 'skip' });
  for (const url of buildPageUrls(site.origin, 2)) await dashboard.api.post('/runs', { url });
  const page = await dashboard.open(listing);
  const selectAll = () => getField(page, 'Select all on this page').check();

  await selectAll();
  await expectAccessible(page);
  await getButton(page, 'Cancel 2').click();
  await page.getByText('Cancelled 2 maps.').waitFor();
  await expect.poll(() => getStatuses(page)).toEqual(['Cancelled', 'Cancelled', 'Empty']);

  gate.open();
  await getRunRows(page).first().getByRole('checkbox').check();
  await getButton(page, 'Retry').click();
  await page.getByText('Retried 1 map.').waitFor();
  await expect
    .poll(() => getStatuses(page))
    .toEqual(['Completed', 'Cancelled', 'Cancelled', 'Empty']);

  await selectAll();
  await getButton(page, 'Delete').click();
  await getButton(page.getByRole('dialog', { name: 'Delete 4 maps?' }), 'Delete').click();
  await page.getByText('No map matches').waitFor();
  expect((await dashboard.api.get(listing.replace('/maps', ''))).body.total).toBe(0);
});

test('keeps a selection that was changed during a bulk action', async () => {
  const site = await dashboard.addSite((origin) => buildPageUrls(origin, 1));
  for (const url of buildPageUrls(site.origin, 2)) await dashboard.api.map(url);
  const page = await dashboard.open(`/runs/maps?q=${encodeURIComponent(site.origin)}`);
  const release = await blockRequests(page, '**/retry');
  await getRunRows(page).first().getByRole('checkbox').check();
  await getButton(page, 'Retry').click();
  await getRunRows(page).last().getByRole('checkbox').check();
  release();
  await page.getByText('Retried 1 map.').waitFor();
  await page.getByText('2 selected').waitFor();
});

test('searches by run id or URL, and the back link restores the filters', async () => {
  const site = await dashboard.addSite((origin) => buildPageUrls(origin, 2));
  const run = await dashboard.api.map(`${site.origin}/日本`, { limit: 1 });
  const page = await dashboard.open('/runs/maps');
  const displayUrl = `${new URL(site.origin).host}/日本`;
  for (const text of [run.id, `https://${displayUrl}/`]) {
    await getField(page, 'Search by website or ID').fill(text);
    await page.waitForURL((url) => url.searchParams.get('q') === text);
    await expect
      .poll(() => getRunRows(page).getByRole('link').allTextContents())
      .toEqual([displayUrl]);
  }

  await getField(page, 'Status').selectOption('Truncated');
  await getLink(page, displayUrl).click();
  await getField(page, 'Filter URLs').fill('page');
  await page.waitForURL(/q=page$/);
  await getLink(page.getByRole('main'), 'Maps').click();
  await expect.poll(() => getField(page, 'Status').inputValue()).toBe('truncated');
  await expect.poll(() => getStatuses(page)).toEqual(['Truncated']);
});

test.each([
  ['/runs/maps', 'Search by website or ID'],
  ['/runs/batches', 'Batches'],
  ['/usage', 'Measure'],
])('%s shows a stale notice when a refetch fails', async (path, content) => {
  dashboard.expectFailedRequests('ERR_INTERNET_DISCONNECTED');
  const { site } = await addBlockedSite();
  await dashboard.api.post('/batches', { urls: [site.origin] });
  const page = await dashboard.open(path);
  await getField(page, content).waitFor();
  await page.getByRole('status', { name: 'Loading' }).waitFor({ state: 'detached' });
  await page.context().setOffline(true);
  await page.getByText('This page may be out of date').waitFor();
});
