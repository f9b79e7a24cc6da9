import { expect, test } from 'vitest';
import {
  buildHtmlPage,
  buildPageUrls,
  buildSiteWithSitemap,
  buildUrlset,
} from '../../support/site.ts';
import {
  getButton,
  getCard,
  downloadExport,
  expectAccessible,
  getField,
  getLink,
  getRunRows,
  getPageId,
  signOut,
  getStatuses,
  useDashboard,
  waitForStatus,
} from './dashboard.ts';

const dashboard = useDashboard();
const getSkippedRows = (page) =>
  getField(page, 'Skipped rows').getByRole('listitem').allTextContents();
const buildErrorRoutes = (status) => () => ({
  '/': { status },
  '/robots.txt': { status },
  '/sitemap.xml': { status },
});

async function openBatch(urls, config = {}) {
  const { body: batch } = await dashboard.api.post('/batches', { urls, config });
  await Promise.all(batch.run_ids.map(dashboard.api.waitForRun));
  return { batch, page: await dashboard.open(`/runs/batches/${batch.id}`) };
}

test('creates a batch from 60 pasted rows, retries its incomplete sites and exports every URL', async () => {
  const good = await dashboard.addSite((origin) => buildPageUrls(origin, 2));
  const large = await dashboard.addSite((origin) => buildPageUrls(origin, 7));
  const blocked = await dashboard.addSite(() => [], buildErrorRoutes(403));
  const bare = await dashboard.addSite(
    () => [],
    () => ({
      '/': buildHtmlPage('<a href="/a">A</a>'),
      '/robots.txt': '',
      '/sitemap.xml': undefined,
    }),
  );
  const sites = [large.origin, blocked.origin, bare.origin, ...buildPageUrls(good.origin, 52)];
  const cells = ['Website', ...sites, 'n/a', `${large.origin}/`, 'TBD', 'mailto:a@example.com'];

  const page = await dashboard.open('/runs/batches');
  await getLink(page, 'New batch').click();
  await getField(page, 'Websites').fill(
    cells.map((cell, index) => `${index ? `Firm ${index}` : 'Account'}\t${cell}`).join('\r\n'),
  );
  await page.getByText('55 sites in column "Website", 5 rows skipped').waitFor();
  await expect
    .poll(() => getSkippedRows(page))
    .toEqual([
      'Row 1 Account, Website is a heading',
      expect.stringMatching(/^Row 57 n\/a /),
      `Row 58 ${large.origin}/ repeats row 2`,
      expect.stringMatching(/^Row 59 TBD /),
      expect.stringMatching(/^Row 60 /),
    ]);
  await getField(page, 'Name').fill('Prospects');
  await getField(page, 'Limit').fill('5');
  await expectAccessible(page);
  await getButton(page, 'Start batch').click();

  await page.getByRole('heading', { name: 'Prospects' }).waitFor();
  await page.getByText('55 of 55 ended').waitFor();
  await expect
    .poll(() => getCard(page, 'Progress').getByRole('listitem').allTextContents())
    .toEqual(['52 completed', '1 partial', '1 truncated', '1 empty']);
  await expect
    .poll(() => getRunRows(page).locator('.table-reason').allTextContents())
    .toEqual([
      'Stopped at the limit of 5 URLs',
      'The site blocked mapmill (HTTP 403)',
      'Only one page’s links were read',
    ]);
  await getButton(page, '1 empty').click();
  await expect.poll(() => getStatuses(page)).toEqual(['Empty']);
  await getButton(page, '1 empty').click();

  blocked.routes = buildSiteWithSitemap(
    blocked.origin,
    buildUrlset(buildPageUrls(blocked.origin, 3)),
  );
  await getButton(page, 'Retry sites').click();
  await getField(page, 'Limit').fill('100');
  await expectAccessible(page);
  await getButton(page, 'Retry 2 sites').dblclick();
  await getButton(page, '54 completed').waitFor();
  expect((await dashboard.api.get('/runs')).body.total).toBe(57);

  const { text } = await downloadExport(page, 'CSV');
  const [header, ...lines] = text
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(','));
  expect(lines.map((line) => line[header.indexOf('"url"')])).toEqual([
    ...buildPageUrls(large.origin, 7),
    ...buildPageUrls(blocked.origin, 3),
    `${bare.origin}/a`,
    ...Array.from({ length: 52 }, () => buildPageUrls(good.origin, 2)).flat(),
  ]);
}, 120_000);

test('decodes a UTF-16 file and asks for the column when two contain URLs', async () => {
  const page = await dashboard.open('/runs/batches/new');
  const csv = '\uFEFFOld;New\r\nold.example.com;münchen.de\r\nold.example.org;münchen.de\r\n';
  const [chooser] = await Promise.all([
    page.waitForEvent('filechooser'),
    getButton(page, 'Choose a CSV file').click(),
  ]);
  await chooser.setFiles({
    name: 'sites.csv',
    mimeType: 'text/csv',
    buffer: Buffer.from(csv, 'utf16le'),
  });
  await page.getByText('in more than one column').waitFor();

  await getField(page, 'Column of websites').selectOption('2');
  await expect
    .poll(() => getSkippedRows(page))
    .toEqual(['Row 1 Old, New is a heading', 'Row 3 münchen.de repeats row 2']);
});

test('keeps a batch draft across Escape, navigation and reload, and clears it on sign-out', async () => {
  const page = await dashboard.open('/runs/batches/new');
  await getField(page, 'Websites').fill('example.com\nexample.org');
  await page.keyboard.press('Escape');
  await getLink(page, 'Usage').click();
  await page.getByText('Unmetered').waitFor();
  await page.goBack();
  await getField(page, 'Websites').waitFor();
  await page.reload();
  await expect.poll(() => getField(page, 'Websites').inputValue()).toBe('example.com\nexample.org');

  await signOut(page);
  expect(await page.evaluate('JSON.stringify(sessionStorage)')).not.toContain('example');
});

test("a suggested change on a batch's run retries it within the batch", async () => {
  const site = await dashboard.addSite((origin) => buildPageUrls(origin, 4));
  const { page, batch } = await openBatch([site.origin], { limit: 2 });
  await getRunRows(page).getByRole('link').click();
  await getButton(page, 'Map up to 100,000 URLs').click();
  await waitForStatus(page, 'Completed');

  await getLink(page, 'Batch').click();
  await expect.poll(() => getStatuses(page)).toEqual(['Completed']);
  expect(getPageId(page)).toBe(batch.id);
});

test('disables Delete until an active batch is cancelled, then deletes its runs', async () => {
  const quick = await dashboard.addSite((origin) => buildPageUrls(origin, 1));
  const { site: slow } = await dashboard.addBlockedSite();
  const { body: batch } = await dashboard.api.post('/batches', {
    urls: [quick.origin, slow.origin],
  });
  const page = await dashboard.open('/runs/maps');
  await getCard(page, 'Latest batches').getByText('1 processing').waitFor();
  await getLink(page, 'Batch of 2 sites').click();
  await page.getByText('1 of 2 ended').waitFor();
  await expect.poll(() => getButton(page, 'Delete').isDisabled()).toBe(true);

  await getButton(page, 'Cancel batch').click();
  await getButton(page.getByRole('dialog'), 'Cancel batch').click();
  await expect.poll(() => getStatuses(page)).toEqual(['Completed', 'Cancelled']);

  await getButton(page, 'Delete').click();
  await getButton(page.getByRole('dialog'), 'Delete').click();
  await page.getByText('Deleted 1 batch.').waitFor();
  expect((await dashboard.api.get(`/runs/${batch.run_ids[0]}`)).status).toBe(404);
});

test('"Retry sites" applies the search and shows the current limits of the runs', async () => {
  const site = await dashboard.addSite((origin) => buildPageUrls(origin, 9));
  const { page, batch } = await openBatch([`${site.origin}/north`, `${site.origin}/south`], {
    limit: 2,
  });
  const getLimitPlaceholder = () => getField(page, 'Limit').getAttribute('placeholder');
  const search = getField(page, 'Search by website or ID');
  await search.fill('north');
  await page.waitForURL(/q=north/);
  await getButton(page, 'Retry sites').click();
  await expect.poll(getLimitPlaceholder).toBe('2');
  await getField(page, 'Limit').fill('5');
  await getButton(page, 'Retry 1 site').click();
  await page.getByText('Retried 1 map.').waitFor();
  await page.getByText('Stopped at the limit of 5 URLs').waitFor();
  const { runs } = (await dashboard.api.get(`/runs?batch_id=${batch.id}&orderBy=input:asc`)).body;
  expect(runs.map(({ config }) => config.limit)).toEqual([5, 2]);

  await getButton(page, 'Retry sites').click();
  await expect.poll(getLimitPlaceholder).toBe('5');
  await getButton(page, 'Close').click();
  await search.fill('');
  await page.waitForURL((url) => url.search === '');
  await getButton(page, 'Retry sites').click();
  await expect.poll(getLimitPlaceholder).toBe('2 to 5');
});

test('a replaced map links to the current one, and its Retry stays in the batch', async () => {
  const site = await dashboard.addSite((origin) => buildPageUrls(origin, 5));
  const { batch, page } = await openBatch([site.origin], { limit: 3 });
  const [originalId] = batch.run_ids;
  const retry = await dashboard.api.post(`/runs/${originalId}/retry`, { config: { limit: 2 } });
  await dashboard.api.waitForRun(retry.body.id);
  await page.reload();
  await page.getByText('1 site keeps its previous result').waitFor();

  await page.goto(new URL(`/runs/${retry.body.id}`, page.url()).href);
  await page.getByText('This map has been replaced in its batch').waitFor();
  expect(await page.getByRole('button', { name: /^(?:Edit options|Map )/ }).count()).toBe(0);
  await expectAccessible(page);
  await getLink(page, 'Open the current map').click();
  await getButton(page, 'Edit options').waitFor();
  expect(getPageId(page)).toBe(originalId);

  await getButton(page, 'Retry').click();
  await expect.poll(() => getPageId(page)).not.toBe(originalId);
  expect((await dashboard.api.waitForRun(getPageId(page))).batch_id).toBe(batch.id);
  await page.goBack();
  await getLink(page, 'Open the current map').waitFor();
});
