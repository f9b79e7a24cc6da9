import { expect, test } from 'vitest';
import { createGate, buildPageUrls, buildSitemapIndex, buildUrlset } from '../../support/site.ts';
import {
  getButton,
  getCard,
  expectAccessible,
  getPageId,
  getUrlRows,
  useDashboard,
  waitForStatus,
} from './dashboard.ts';

const dashboard = useDashboard();

/** Opens a run that has read 7 URLs and waits for a second sitemap with 3 more. */
async function openBlockedRun(config = {}) {
  const site = await dashboard.addSite(() => []);
  const gate = createGate(buildUrlset(buildPageUrls(site.origin, 3, 7)));
  Object.assign(site.routes, {
    '/sitemap.xml': buildSitemapIndex([`${site.origin}/first.xml`, `${site.origin}/second.xml`]),
    '/first.xml': buildUrlset(buildPageUrls(site.origin, 7)),
    '/second.xml': gate.route,
  });
  const { body: run } = await dashboard.api.post('/runs', { url: site.origin, config });
  const page = await dashboard.open(`/runs/${run.id}`);
  await waitForStatus(page, 'Processing');
  return { site, gate, run, page };
}

test('the page shows live counts, then the result, without a reload', async () => {
  const { site, gate, page } = await openBlockedRun();
  await page.getByText('7 so far').waitFor();
  await expect.poll(() => getButton(page, 'Delete').isDisabled()).toBe(true);
  await expectAccessible(page);

  gate.open();
  await waitForStatus(page, 'Completed');
  await expect
    .poll(() => getUrlRows(page).allTextContents())
    .toEqual(buildPageUrls(site.origin, 10));
  expect(await getButton(page, 'Cancel').count()).toBe(0);
});

test('Cancel stops a run, and Retry starts it again with its hidden headers', async () => {
  const { site, gate, run, page } = await openBlockedRun({ headers: { 'X-Token': 'sesame' } });
  await getButton(page, 'Cancel').click();
  await waitForStatus(page, 'Cancelled');
  expect((await dashboard.api.waitForRun(run.id)).status).toBe('cancelled');
  await expectAccessible(page);

  gate.open();
  site.requests.length = 0;
  await getButton(page, 'Retry').click();
  await waitForStatus(page, 'Completed');
  expect((await dashboard.api.waitForRun(getPageId(page))).retry_of).toBe(run.id);
  expect(new Set(site.requests.map(({ headers }) => headers['x-token']))).toEqual(
    new Set(['sesame']),
  );
  expect(await page.content()).not.toContain('sesame');
});

test('Delete asks for confirmation, then deletes the run', async () => {
  const site = await dashboard.addSite((origin) => buildPageUrls(origin, 2));
  const run = await dashboard.api.map(site.origin);
  const page = await dashboard.open(`/runs/${run.id}`);
  await getButton(page, 'Delete').click();
  await expectAccessible(page);
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect((await dashboard.api.get(`/runs/${run.id}`)).status).toBe(200);

  // The focus is back on Delete.
  await page.keyboard.press('Enter');
  await getButton(page.getByRole('dialog'), 'Delete').click();
  await page.waitForURL('/runs/maps');
  await page.getByText('Deleted 1 map.').waitFor();
  expect((await dashboard.api.get(`/runs/${run.id}`)).status).toBe(404);
});

test('shows the error of a failed run', async () => {
  const site = await dashboard.addSite(() => []);
  await site.close();
  const run = await dashboard.api.map(site.origin);
  const page = await dashboard.open(`/runs/${run.id}`);
  await waitForStatus(page, 'Failed');
  await expect
    .poll(() => getCard(page, 'URLs').textContent())
    .toContain(`The site could not be reached${run.last_error}`);
  await expectAccessible(page);
});

test('shows the not-found page for an unknown run id', async () => {
  dashboard.expectFailedRequests('404');
  const page = await dashboard.open(`/runs/${crypto.randomUUID()}`);
  await page.getByText('There is no such run').waitFor();
  await expectAccessible(page);
});

test('shows a banner while mapping is paused', async ({ onTestFinished }) => {
  await dashboard.server.admin(['pause']);
  onTestFinished(() => dashboard.server.admin(['resume']));
  const page = await dashboard.open('/usage');
  const { problems: errors } = (await dashboard.api.get(`${dashboard.server.origin}/readyz`)).body;
  await expect
    .poll(() => page.getByRole('alert').allTextContents())
    .toEqual([`Mapping is paused${errors[0].message}`]);
  await expectAccessible(page);
});
