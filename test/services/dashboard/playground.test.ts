import { expect, test } from 'vitest';
import { buildPageUrls } from '../../support/site.ts';
import {
  getButton,
  getDescription,
  expectAccessible,
  getField,
  getLink,
  getPageId,
  getUrlRows,
  useDashboard,
  waitForStatus,
} from './dashboard.ts';

const dashboard = useDashboard({ MAPMILL_MAX_LIMIT: '9000' });
const isFocused = (control) => control.evaluate((element) => element === document.activeElement);

test('submits the form by keyboard, and Back restores its values', async () => {
  const site = await dashboard.addSite((origin) => buildPageUrls(origin, 3));
  const typed = site.origin.replace('http://', '');
  const page = await dashboard.open('/');
  await expect.poll(() => isFocused(getField(page, 'Website'))).toBe(true);
  await page.keyboard.type(typed);
  await page.keyboard.press('Enter');

  await waitForStatus(page, 'Completed');
  await expect
    .poll(() => getUrlRows(page).allTextContents())
    .toEqual(buildPageUrls(site.origin, 3));
  await page.goBack();
  await expect.poll(() => getField(page, 'Website').inputValue()).toBe(typed);
});

test('sends the options of both expanded and collapsed groups', async () => {
  const site = await dashboard.addSite((origin) => buildPageUrls(origin, 30));
  const page = await dashboard.open('/runs/maps');
  await getLink(page.getByRole('group', { name: 'Playground' }), 'Map').click();
  await getField(page, 'Website').fill(site.origin);
  await getField(page, 'Limit').fill('2');
  await getField(page, 'Include subdomains').uncheck();
  await expect.poll(() => getField(page, 'Include paths').isVisible()).toBe(false);
  await getField(page, 'Query strings').selectOption('Keep all');
  await page.getByText('Filters').click();
  await getField(page, 'Language').fill('en');
  await getField(page, 'Host aliases').fill('staging.test');
  await getField(page, 'Include paths').fill('/2\\d$');
  await getButton(page, 'Map now').click();

  await expect
    .poll(() => getUrlRows(page).allTextContents())
    .toEqual(buildPageUrls(site.origin, 2, 20));
  const { config } = await dashboard.api.waitForRun(getPageId(page));
  expect(config).toMatchObject({
    limit: 2,
    includeSubdomains: false,
    ignoreQueryParameters: false,
    language: 'en',
    hostAliases: ['staging.test'],
    includePaths: ['/2\\d$'],
  });
});

test("validates fields against the server's limits and clears corrected errors", async () => {
  const page = await dashboard.open('/');
  await getField(page, 'Website').fill('ftp://127.0.0.1');
  await getField(page, 'Limit').fill('9001');
  await getButton(page, 'Map now').click();

  await expect
    .poll(() => getDescription(getField(page, 'Website')))
    .toBe('Must be an http or https URL.');
  await expect
    .poll(() => getDescription(getField(page, 'Limit')))
    .toBe('Must be at most 9000 (the server setting MAPMILL_MAX_LIMIT).');
  await expect.poll(() => isFocused(getField(page, 'Website'))).toBe(true);
  await expectAccessible(page);

  await getField(page, 'Limit').fill('9000');
  await expect.poll(() => getDescription(getField(page, 'Limit'))).toBe('Up to 9,000.');
});

test('expands and focuses the field of a server validation error', async () => {
  dashboard.expectFailedRequests('400');
  const site = await dashboard.addSite(() => []);
  const page = await dashboard.open('/');
  await getField(page, 'Website').fill(site.origin);
  await page.getByText('Filters').click();
  await getField(page, 'Exclude paths').fill('fine\n(?<=behind');
  await page.getByText('Filters').click();
  await getButton(page, 'Map now').click();

  await expect.poll(() => isFocused(getField(page, 'Exclude paths'))).toBe(true);
  await expect
    .poll(() => getDescription(getField(page, 'Exclude paths')))
    .toMatch(/^Pattern 2 must be an RE2/);
});
