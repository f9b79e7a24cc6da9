// Each action applies exactly once, to the resources that the user confirmed.
import { expect, test } from 'vitest';
import { buildPageUrls } from '../../support/site.ts';
import {
  blockRequests,
  getButton,
  getDescription,
  getField,
  getLink,
  getRunRows,
  getStatuses,
  useDashboard,
  waitForStatus,
} from './dashboard.ts';

const dashboard = useDashboard();
const getListingPath = (site) => `/runs/maps?q=${encodeURIComponent(site.origin)}`;
const countRuns = async (site) =>
  (await dashboard.api.get(`/runs?q=${encodeURIComponent(site.origin)}`)).body.total;

async function addMappedSite(count) {
  const site = await dashboard.addSite((origin) => buildPageUrls(origin, 1));
  await Promise.all(buildPageUrls(site.origin, count).map((url) => dashboard.api.map(url)));
  return site;
}

/** Forwards each POST to `path` to the server, then resets the connection instead of responding. */
function dropResponses(page, path) {
  dashboard.expectFailedRequests('ERR_CONNECTION_RESET');
  return page.route(`**/api/v1${path}`, async (route) => {
    if (route.request().method() !== 'POST') return route.continue();
    await route.fetch();
    return route.abort('connectionreset');
  });
}

test("clears the previous rows and selection while a new filter's request is pending", async () => {
  const page = await dashboard.open(getListingPath(await addMappedSite(2)));
  await getField(page, 'Select all on this page').check();
  const release = await blockRequests(page, /status=failed/);
  await getField(page, 'Status').selectOption('Failed');

  await page.getByText('The filter changed, so the selection was cleared.').waitFor();
  expect(await getRunRows(page).count()).toBe(0);
  expect(await getButton(page, 'Delete').count()).toBe(0);
  release();
  await page.getByText('No map matches').waitFor();
});

test('Delete applies only to the confirmed runs, even if other selected runs finish', async () => {
  const { site, gate } = await dashboard.addBlockedSite();
  await dashboard.api.map(site.origin, { sitemapMode: 'skip' });
  const { body: activeRun } = await dashboard.api.post('/runs', { url: `${site.origin}/later` });
  const page = await dashboard.open(getListingPath(site));
  await getField(page, 'Select all on this page').check();
  const before = await getButton(page, 'Delete 1').boundingBox();
  await getButton(page, 'Delete 1').click();

  gate.open();
  await expect
    .poll(async () => (await getRunRows(page).allTextContents()).join())
    .toContain('Completed');
  expect(
    await getField(page, 'Selected maps').getByText('Delete').first().boundingBox(),
  ).toMatchObject({ x: before.x });
  await getButton(page.getByRole('dialog', { name: 'Delete 1 map?' }), 'Delete').click();
  await page.getByText('Deleted 1 map.').waitFor();
  expect((await dashboard.api.get(`/runs/${activeRun.id}`)).status).toBe(200);
});

test('keeps the selection across pages, and "Select all" excludes runs created afterwards', async () => {
  const site = await addMappedSite(22);
  const page = await dashboard.open(getListingPath(site));
  await getRunRows(page).first().getByRole('checkbox').check();
  await getButton(page, 'Next page').click();
  await expect.poll(() => getRunRows(page).count()).toBe(2);
  await getField(page, 'Select all on this page').check();
  await page.getByText('3 selected, 1 not on this page').waitFor();

  await getButton(page, 'Select all 22 that match').click();
  await page.getByText('22 selected').waitFor();
  await dashboard.api.map(site.origin);
  await getButton(page, 'Delete').click();
  await getButton(page.getByRole('dialog', { name: 'Delete 22 maps?' }), 'Delete').click();
  await page.getByText('Deleted 22 maps.').waitFor();
  expect(await countRuns(site)).toBe(1);
});

test.each([0, 150])(
  'a double click, %i ms apart, on Map now or Retry starts one map',
  async (delay) => {
    const site = await dashboard.addSite((origin) => buildPageUrls(origin, 1));
    const page = await dashboard.open('/');
    await getField(page, 'Website').fill(site.origin);
    await getButton(page, 'Map now').dblclick({ delay });
    await waitForStatus(page, 'Completed');
    expect(await countRuns(site)).toBe(1);

    await getButton(page, 'Retry').dblclick({ delay });
    await page.getByText('Retry of').waitFor();
    await waitForStatus(page, 'Completed');
    expect(await countRuns(site)).toBe(2);
  },
);

test.each([
  ['Map now', '/playground/map', 'Website', '/runs'],
  ['Start batch', '/runs/batches/new', 'Websites', '/batches'],
])(
  '%s is idempotent across a lost response and a reload',
  async (submitLabel, path, label, apiPath) => {
    const site = await dashboard.addSite((origin) => buildPageUrls(origin, 1));
    const page = await dashboard.open(path);
    await dropResponses(page, apiPath);
    await getField(page, label).fill(site.origin);
    await getButton(page, submitLabel).click();
    await page.getByText('The mapmill server is not responding').waitFor();

    await page.unrouteAll();
    await page.reload();
    await getButton(page, submitLabel).click();
    await page.waitForURL(/[\da-f-]{36}$/);
    expect(await countRuns(site)).toBe(1);
  },
);

test('renders no control at the position of Cancel after a cancellation', async () => {
  const { site } = await dashboard.addBlockedSite();
  const { body: run } = await dashboard.api.post('/runs', { url: site.origin });
  const page = await dashboard.open(`/runs/${run.id}`);
  const { x, y } = await getButton(page, 'Cancel').boundingBox();
  await getButton(page, 'Cancel').click();
  await waitForStatus(page, 'Cancelled');
  expect(
    await page.evaluate(`document.elementFromPoint(${x + 9}, ${y + 9}).closest('button, a')`),
  ).toBeNull();

  await getLink(page.getByRole('main'), 'Maps').click();
  await expect.poll(async () => (await getStatuses(page))[0]).toBe('Cancelled');
});

test('the New key dialog cannot be dismissed before it shows the secret', async () => {
  const page = await dashboard.open('/usage');
  await getLink(page, 'API keys').click();
  await getButton(page, 'New key').click();
  await getField(page, 'Name').fill('Slow');
  const release = await blockRequests(page, '**/api/v1/keys');
  await getButton(page, 'Create key').click();
  await expect.poll(() => getButton(page, 'Close').isDisabled()).toBe(true);
  for (let presses = 0; presses < 3; presses++) await page.keyboard.press('Escape');
  await page.evaluate('history.back()');

  release();
  await page.getByText('Copy it now.').waitFor();
  await page.keyboard.press('Escape');
  await getButton(page, 'Done').click();
  await getButton(page, 'Revoke Slow').waitFor();
});

test('shows an error when downloading a deleted run', async () => {
  dashboard.expectFailedRequests('404');
  const site = await dashboard.addSite((origin) => buildPageUrls(origin, 1));
  const run = await dashboard.api.map(site.origin);
  const page = await dashboard.open(`/runs/${run.id}`);
  await getButton(page, 'Download').click();
  await dashboard.api.delete(`/runs/${run.id}`);
  await getLink(page, 'CSV').click();
  await page.getByText('Nothing was downloaded. The map has been deleted.').waitFor();
});

test('"Select all" updates the status of runs on other pages', async () => {
  const { site, gate } = await dashboard.addBlockedSite();
  const { body: activeRun } = await dashboard.api.post('/runs', { url: site.origin });
  await Promise.all(
    buildPageUrls(site.origin, 20).map((url) => dashboard.api.map(url, { sitemapMode: 'skip' })),
  );
  const page = await dashboard.open(getListingPath(site));
  await getField(page, 'Select all on this page').check();
  await getButton(page, 'Select all 21 that match').click();
  await getButton(page, 'Delete 20').waitFor();

  gate.open();
  await dashboard.api.waitForRun(activeRun.id);
  await getButton(page, 'Delete').click();
  await getButton(page.getByRole('dialog', { name: 'Delete 21 maps?' }), 'Delete').click();
  await page.getByText('Deleted 21 maps.').waitFor();
  expect(await countRuns(site)).toBe(0);
});

test('a disabled button shows its reason instead of acting', async () => {
  const { site } = await dashboard.addBlockedSite();
  const { body: run } = await dashboard.api.post('/runs', { url: site.origin });
  const page = await dashboard.open(`/runs/${run.id}`);
  const reason = 'Wait for the map to end, or cancel it first.';
  expect(await getDescription(getButton(page, 'Retry'))).toBe(reason);

  await getButton(page, 'Delete').press('Enter');
  expect(await page.getByRole('tooltip').textContent()).toBe(reason);
  expect(await page.getByRole('dialog').count()).toBe(0);
});
