import { beforeAll, expect, test } from 'vitest';
import { buildPageUrls } from '../../support/site.ts';
import {
  getButton,
  copyToClipboard,
  downloadExport,
  getField,
  INSECURE_HOST,
  getLink,
  getUrlRows,
  useDashboard,
} from './dashboard.ts';

// Enough rows to exceed MAX_TRACK_PX.
const COUNT = 250_000;

const dashboard = useDashboard({ MAPMILL_MAX_LIMIT: String(COUNT) });
let urls;
let path;

beforeAll(async () => {
  const site = await dashboard.addSite((origin) => (urls = buildPageUrls(origin, COUNT)));
  path = `/runs/${(await dashboard.api.map(site.origin, { limit: COUNT })).id}`;
});

// Avoids printing 250,000 lines on failure.
function expectEveryUrl(found) {
  expect(found.length).toBe(COUNT);
  expect(found.findIndex((url, index) => url !== urls[index])).toBe(-1);
}

test('renders fewer than 60 rows, scrolls without skipping rows and reaches the last row', async () => {
  const page = await dashboard.open(path);
  const list = getField(page, 'List of URLs');
  await page.getByText('Showing all 250,000 URLs').waitFor();
  await expect.poll(() => getUrlRows(page).first().textContent()).toBe(urls[0]);
  expect(await getUrlRows(page).count()).toBeLessThan(60);

  await list.press('End');
  const lastRow = list.getByRole('listitem').filter({ hasText: urls.at(-1) });
  const getBottomPx = async (element) => {
    const { y, height } = await element.boundingBox();
    return Math.round(y + height);
  };
  await expect.poll(async () => (await getBottomPx(lastRow)) - (await getBottomPx(list))).toBe(0);
  await list.evaluate((element) => element.scrollBy(0, -72));
  await expect.poll(async () => (await getBottomPx(lastRow)) - (await getBottomPx(list))).toBe(72);
});

test('the arrow keys move between rows, and Tab leaves the list', async () => {
  const page = await dashboard.open(path);
  const getFocusedText = () => page.locator(':focus').textContent();
  await page.getByText('Showing all 250,000 URLs').waitFor();
  await getField(page, 'List of URLs').focus();
  for (let row = 0; row < 30; row++) {
    await page.keyboard.press('ArrowDown');
    await expect.poll(() => getFocusedText()).toBe(urls[row]);
    await getLink(page, urls[row + 1]).waitFor();
  }
  await page.keyboard.press('Tab');
  expect(await getField(page, 'List of URLs').locator(':focus').count()).toBe(0);
});

test('the filter searches every link, and Copy ignores the filter', async () => {
  const page = await dashboard.open(path);
  await getField(page, 'Filter URLs').fill('PAGE/24999');
  await page.getByText('Showing 11 of 250,000 URLs').waitFor();
  const matches = urls.filter((url) => url.includes('page/24999'));
  await expect.poll(() => getUrlRows(page).allTextContents()).toEqual(matches);

  expect(await copyToClipboard(page, getButton(page, 'Copy matches'))).toBe(matches.join('\n'));
  expectEveryUrl((await copyToClipboard(page, getButton(page, 'Copy'))).split('\n'));
});

test('Copy includes every link on a plain-HTTP origin', async () => {
  const page = await dashboard.open(path, { host: INSECURE_HOST });
  expect(await page.evaluate('isSecureContext')).toBe(false);
  expectEveryUrl(
    (await copyToClipboard(page, getButton(page, 'Copy'), dashboard.server.origin)).split('\n'),
  );
});

test('Download includes every link in JSON, CSV and text', async () => {
  const page = await dashboard.open(path);
  const json = await downloadExport(page, 'JSON');
  expectEveryUrl(JSON.parse(json.text).links.map(({ url }) => url));
  const csv = await downloadExport(page, 'CSV');
  expectEveryUrl(
    csv.text
      .trim()
      .split('\n')
      .slice(1)
      .map((row) => row.split(',')[0]),
  );
  const text = await downloadExport(page, 'Text');
  expectEveryUrl(text.text.trim().split('\n'));
  expect([json, csv, text].map(({ name }) => name.split('.').at(-1))).toEqual([
    'json',
    'csv',
    'txt',
  ]);
});

test('disables Copy when a links request fails, and resumes on Try again', async () => {
  dashboard.expectFailedRequests('ERR_CONNECTION_RESET');
  const page = await dashboard.open('/runs/maps');
  await page.route(/\/links\?offset=[1-9]/, (route) => route.abort('connectionreset'));
  await page.goto(path);
  await page.getByText('This could not be loaded').waitFor();
  await expect.poll(() => getButton(page, 'Copy').isDisabled()).toBe(true);

  await page.unrouteAll();
  await getButton(page, 'Try again').click();
  await page.getByText('Showing all 250,000 URLs').waitFor();
});
