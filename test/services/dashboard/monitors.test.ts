import { expect, test } from 'vitest';
import { createMonitor } from '../../monitors/support.ts';
import { buildPageUrls, buildUrlset } from '../../support/site.ts';
import {
  downloadExport,
  getButton,
  getCard,
  getDescription,
  expectAccessible,
  getField,
  getLink,
  PHONE,
  getPageId,
  useDashboard,
} from './dashboard.ts';

const dashboard = useDashboard();
const fetchMonitor = async (page) => (await dashboard.api.get(`/monitors/${getPageId(page)}`)).body;
const MONITOR_PAGE = /\/monitors\/[\da-f-]{36}$/;

test('creates a monitor from a run, lists its changes, then pauses and deletes it', async () => {
  const site = await dashboard.addSite((origin) => buildPageUrls(origin, 3));
  const run = await dashboard.api.map(site.origin, { excludePaths: ['/2$'] });
  const page = await dashboard.open(`/runs/${run.id}`, { timezoneId: 'Europe/Berlin' });
  await getLink(page, 'Monitor this site').click();
  await getField(page, 'Weekly').check();
  await getField(page, 'Day').selectOption('Friday');
  await getField(page, 'Time').fill('07:30');
  await expectAccessible(page);
  await getButton(page, 'Create monitor').dblclick();

  await getCard(page, 'Checks').getByText('Baseline of 2 URLs').waitFor();
  expect(await fetchMonitor(page)).toMatchObject({
    schedule: { cron: '30 7 * * 5', timezone: 'Europe/Berlin' },
    config: { excludePaths: ['/2$'], limit: 100_000 },
  });

  site.routes['/page/1'] = 'A listed page that responds shows that the site is not down.';
  site.routes['/sitemap.xml'] = buildUrlset(buildPageUrls(site.origin, 4, 1));
  await getButton(page, 'Check now').click();
  await page.getByRole('img', { name: /: 3 URLs\. 2 added, 1 removed$/ }).waitFor();
  const feed = getField(page, 'Feed of changes').locator('.link-main');
  await expect
    .poll(async () => (await feed.allTextContents()).toSorted())
    .toEqual([
      `Added${site.origin}/page/3`,
      `Added${site.origin}/page/4`,
      `Removed${site.origin}/page/0`,
    ]);
  await expectAccessible(page);

  await getButton(page, 'Pause').click();
  await getButton(page, 'Resume').waitFor();
  await getLink(page.getByRole('main'), 'Monitors').click();
  await expect
    .poll(() => getField(page, 'Monitors').locator('tbody tr').allTextContents())
    .toEqual([
      expect.stringMatching(
        /2 added, 1 removedFridays at 07:30, Europe\/Berlin.*Completed.*paused$/,
      ),
    ]);

  await page.goBack();
  await getButton(page, 'Delete').click();
  await getButton(page.getByRole('dialog'), 'Delete').click();
  await page.getByText('No monitors yet').waitFor();
});

test('creates a monitor from a batch on a phone, rejects an invalid cron and lists a failing site', async () => {
  dashboard.expectFailedRequests('400');
  const good = await dashboard.addSite((origin) => buildPageUrls(origin, 1));
  const gone = await dashboard.addSite(() => []);
  await gone.close();
  const urls = [good.origin, gone.origin];
  const { body: batch } = await dashboard.api.post('/batches', { name: 'Rivals', urls });
  const page = await dashboard.open(`/runs/batches/${batch.id}`, { ...PHONE, colorScheme: 'dark' });
  await getLink(page, 'Monitor these sites').click();
  await getField(page, 'Cron').check();
  await getField(page, 'Cron expression').fill('* * * * *');
  await getButton(page, 'Create monitor').click();
  await expect
    .poll(() => getField(page, 'Cron expression').getAttribute('aria-invalid'))
    .toBe('true');
  await expect.poll(() => getDescription(getField(page, 'Cron expression'))).toMatch(/5 minutes/);

  await getField(page, 'Hourly').check();
  await getButton(page, 'Create monitor').click();
  await getCard(page, 'Sites').getByText('Failing').waitFor();
  expect(await fetchMonitor(page)).toMatchObject({
    name: 'Rivals',
    schedule: { cron: '0 * * * *' },
  });
  await expectAccessible(page);
  await getLink(page.getByRole('main'), 'Monitors').click();
  await getLink(page, 'Rivals').waitFor();
  await expectAccessible(page);
});

test("filters and downloads the feed, and shows the monitor's comparison on a check's run", async () => {
  const sites = [];
  for (let count = 0; count < 2; count++)
    sites.push(await dashboard.addSite((origin) => buildPageUrls(origin, 1)));
  const monitor = await createMonitor(dashboard.api, [sites[0].origin, sites[1].origin]);
  const checks = [];
  for (const count of [1, 2, 3]) {
    for (const { routes, origin } of sites)
      routes['/sitemap.xml'] = buildUrlset(buildPageUrls(origin, count));
    // A default diff would compare the check's run with this one, and be empty.
    await dashboard.api.map(sites[1].origin);
    checks.push(await monitor.check());
  }
  const { origin } = sites[1];
  const page = await dashboard.open(monitor.path);
  const readFeed = () => getField(page, 'Feed of changes').locator('.link-main').allTextContents();
  await expect.poll(readFeed).toHaveLength(4);
  await getField(page, 'Site').selectOption(`${origin}/`);
  await expect.poll(readFeed).toEqual([`Added${origin}/page/2`, `Added${origin}/page/1`]);
  await getField(page, 'Check').selectOption(checks[1].id);
  await expect.poll(readFeed).toEqual([`Added${origin}/page/1`]);
  const { text } = await downloadExport(page, 'CSV');
  expect(text.match(/added,.*/g)).toEqual([`added,${origin}/page/1,,`]);
  await expectAccessible(page);

  const { runs } = (await dashboard.api.get(`/runs?batch_id=${checks[2].batch_id}`)).body;
  const run = runs.find(({ url }) => url === `${origin}/`);
  await page.goto(new URL(`/runs/${run.id}`, page.url()).href);
  await expect.poll(readFeed).toEqual([`Added${origin}/page/2`]);
  await expectAccessible(page);
});

test('editing a monitor keeps its options, its hidden headers and concurrent edits', async () => {
  const site = await dashboard.addSite((origin) => buildPageUrls(origin, 1));
  const { body: monitor } = await dashboard.api.post('/monitors', {
    urls: [site.origin],
    config: { limit: 5000, headers: { 'X-Token': 'sesame' } },
    schedule: { cron: '15 3 1 * *' },
  });
  const page = await dashboard.open(`/monitors/${monitor.id}`);
  await getLink(page, 'Edit').click();
  await getField(page, 'Name').fill('Renamed');
  await getButton(page, 'Save').click();
  await page.waitForURL(MONITOR_PAGE);
  await page.getByRole('heading', { name: 'Renamed' }).waitFor();
  const { urls, config, schedule } = monitor;
  expect(await fetchMonitor(page)).toMatchObject({ urls, config, schedule });

  await getButton(page, 'Check now').click();
  await getCard(page, 'Checks').getByText('Baseline of 1 URL').waitFor();
  expect(site.requests[0].headers['x-token']).toBe('sesame');

  await getLink(page, 'Edit').click();
  await getField(page, 'Websites').fill(`${site.origin}/docs`);
  const concurrent = { name: 'Concurrent', add_urls: [`${site.origin}/blog`] };
  await dashboard.api.call('PATCH', `/monitors/${monitor.id}`, concurrent);
  await getButton(page, 'Save').click();
  await page.getByRole('heading', { name: 'Concurrent' }).waitFor();
  expect((await fetchMonitor(page)).urls).toEqual([`${site.origin}/blog`, `${site.origin}/docs`]);
});
