import { beforeAll, expect, test } from 'vitest';
import { buildPageUrls, buildSitemapIndex, buildUrlset } from '../../support/site.ts';
import { getButton, getCard, getField, PHONE, getUrlRows, useDashboard } from './dashboard.ts';

const dashboard = useDashboard();
const getDateDaysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();
let site;
let run;

const toUrls = (...paths) => paths.map((path) => site.origin + path);

beforeAll(async () => {
  site = await dashboard.addSite(
    () => [],
    (origin) => ({
      '/sitemap.xml': buildSitemapIndex(
        ['docs', 'blog', 'shop'].map((name) => `${origin}/${name}.xml`),
      ),
      '/docs.xml': buildUrlset(
        ['/docs/', '/docs/api/keys', '/docs/api/runs', '/about'].map((path) => origin + path),
      ),
      '/blog.xml': buildUrlset([
        { loc: `${origin}/blog/new`, lastmod: getDateDaysAgo(2) },
        { loc: `${origin}/blog/old`, lastmod: getDateDaysAgo(2000) },
      ]),
      '/shop.xml': { status: 403, body: 'No' },
    }),
  );
  run = await dashboard.api.map(site.origin);
});

test('the Sections tree counts URLs and filters the list', async () => {
  const page = await dashboard.open(`/runs/${run.id}`);
  const sections = getCard(page, 'Sections');
  await getButton(sections, '/blog 2').waitFor();
  await sections.getByText('Other pages 1').waitFor();
  await getButton(sections, '/docs 3').waitFor();
  await getButton(sections, 'Contents of /docs').click();
  await getButton(sections, '/api 2').click();
  await expect
    .poll(() => getUrlRows(page).allTextContents())
    .toEqual(toUrls('/docs/api/keys', '/docs/api/runs'));

  await page.getByRole('button', { name: 'Remove the filter' }).click();
  await expect.poll(() => getUrlRows(page).count()).toBe(6);
});

test('the Freshness chart counts by lastmod and filters the list', async () => {
  const page = await dashboard.open(`/runs/${run.id}`);
  await page.getByTitle('No date: 4 URLs').waitFor();
  await page.getByTitle('Under a week old: 1 URL').waitFor();
  await page.getByTitle('Over 3 years old: 1 URL').click();
  await expect.poll(() => getUrlRows(page).allTextContents()).toEqual(toUrls('/blog/old'));
});

test('each sitemap shows its outcome under its index, and can be mapped alone', async () => {
  const page = await dashboard.open(`/runs/${run.id}`);
  const children = getCard(page, 'Sitemaps').getByRole('listitem').getByRole('listitem');
  await expect
    .poll(() => children.allTextContents())
    .toEqual([
      expect.stringMatching(/docs\.xml4 URLs.*BReadMap only this$/),
      expect.stringMatching(/blog\.xml2 URLs.*BReadMap only this$/),
      expect.stringMatching(/shop\.xmlHTTP 403FailedMap only this$/),
    ]);
  await expect.poll(() => getField(page, 'Warnings').textContent()).toContain('shop.xml');

  await getButton(children.nth(1), 'Map only this sitemap').click();
  await expect
    .poll(() => getUrlRows(page).allTextContents())
    .toEqual(toUrls('/blog/new', '/blog/old'));

  await page.goBack();
  await getButton(children.nth(2), 'Map only this sitemap').click();
  await page.getByText('The site denied access to a sitemap (HTTP 403)').waitFor();
});

test('counts a sitemap that the limit truncated as partly read', async () => {
  const largeSite = await dashboard.addSite((origin) => buildPageUrls(origin, 50_000));
  const truncatedRun = await dashboard.api.map(largeSite.origin, { limit: 1 });
  const page = await dashboard.open(`/runs/${truncatedRun.id}`);
  await getCard(page, 'Sitemaps').getByText('Partly read').waitFor();
  await page.getByText('Sitemaps read1 (1 partly)').waitFor();
});

test('the sitemap count matches the Sitemaps card on a run truncated by limit', async () => {
  const truncatedRun = await dashboard.api.map(site.origin, { limit: 1 });
  const page = await dashboard.open(`/runs/${truncatedRun.id}`);
  await getCard(page, 'Sitemaps').getByRole('listitem').first().waitFor();
  const readCount = await getCard(page, 'Sitemaps')
    .getByText(/^(Read|Partly read)$/)
    .count();
  await page.getByText(`Sitemaps read${readCount} of 4`).waitFor();
});

test('combines filters and restores them after a reload and Back', async () => {
  const page = await dashboard.open(`/runs/${run.id}`);
  await getField(page, 'Filter URLs').fill('keys');
  await page.waitForURL(/q=keys/);
  await page.getByTitle('No date: 1 URL').click();
  await getButton(getCard(page, 'Sections'), '/docs 1').click();
  await expect.poll(() => page.getByRole('button', { name: 'Remove the filter' }).count()).toBe(2);
  await page.reload();
  await expect.poll(() => getUrlRows(page).allTextContents()).toEqual(toUrls('/docs/api/keys'));
  await expect.poll(() => page.getByRole('button', { name: 'Remove the filter' }).count()).toBe(2);

  await page.goBack();
  await expect.poll(() => page.getByRole('button', { name: 'Remove the filter' }).count()).toBe(1);
  await expect.poll(() => getField(page, 'Filter URLs').inputValue()).toBe('keys');
});

test('does not truncate long URLs or changed dates on a phone', async () => {
  const paths = ['a', 'b'].map((part) => `/${'long-'.repeat(12)}${part}${'-日本'.repeat(12)}`);
  const buildEntries = (origin, lastmod) => paths.map((path) => ({ loc: origin + path, lastmod }));
  const changing = await dashboard.addSite((origin) =>
    buildEntries(origin, '2026-01-01T08:00:00Z'),
  );
  await dashboard.api.map(changing.origin);
  changing.routes['/sitemap.xml'] = buildUrlset(
    buildEntries(changing.origin, '2026-01-01T09:30:00Z'),
  );
  const page = await dashboard.open(
    `/runs/${(await dashboard.api.map(changing.origin)).id}`,
    PHONE,
  );

  await expect.poll(() => getUrlRows(page).allInnerTexts()).toEqual(paths);
  expect(
    await getUrlRows(page).evaluateAll((all) =>
      all.map((row) => row.scrollWidth > row.clientWidth),
    ),
  ).toEqual([false, false]);
  await page.getByText('2026-01-01 08:00 → 2026-01-01 09:30').first().waitFor();
});

test('a second map of a site shows what was added, removed and changed', async () => {
  const buildEntries = (origin, lastmod, other) => [
    { loc: `${origin}/kept`, lastmod },
    `${origin}/${other}`,
  ];
  const changing = await dashboard.addSite((origin) => buildEntries(origin, '2026-01-01', 'gone'));
  const first = await dashboard.api.map(changing.origin);
  const page = await dashboard.open(`/runs/${first.id}`);
  await page.getByText('This is the first map of this site').waitFor();

  changing.routes['/sitemap.xml'] = buildUrlset(buildEntries(changing.origin, '2026-02-02', 'new'));
  await getButton(page, 'Retry').click();
  await expect
    .poll(() => getField(page, 'Added URLs').textContent())
    .toBe(`${changing.origin}/new`);
  await getField(page, 'Removed · 1').check();
  await expect
    .poll(() => getField(page, 'Removed URLs').textContent())
    .toBe(`${changing.origin}/gone`);
  await getField(page, 'Changed · 1').check();
  await expect
    .poll(() => getField(page, 'Changed URLs').textContent())
    .toBe(`${changing.origin}/kept2026-01-01 → 2026-02-02Its date changed`);
});

test('Changes links to the compared run, offers other runs and lists unconfirmed removals separately', async () => {
  const changing = await dashboard.addSite((origin) => [
    `${origin}/a`,
    `${origin}/b`,
    `${origin}/c`,
  ]);
  const completeRun = await dashboard.api.map(changing.origin);
  const truncatedRun = await dashboard.api.map(changing.origin, { limit: 1 });
  const latest = await dashboard.api.map(changing.origin, { limit: 2 });
  const page = await dashboard.open(`/runs/${latest.id}`);
  const previousRunLink = getCard(page, 'Changes').getByRole('link', {
    name: /^map of \w+ \d+, \d{4}/,
  });
  await expect.poll(() => previousRunLink.getAttribute('href')).toBe(`/runs/${completeRun.id}`);
  await expect
    .poll(() => getField(page, 'Unconfirmed URLs').textContent())
    .toBe(`${changing.origin}/c`);
  await getField(page, 'Removed · 0').waitFor();

  await getField(page, 'Compare with').selectOption(truncatedRun.id);
  await page.waitForURL((url) => url.search.includes(truncatedRun.id));
  await page.reload();
  await expect.poll(() => getField(page, 'Added URLs').textContent()).toBe(`${changing.origin}/b`);
  await expect.poll(() => previousRunLink.getAttribute('href')).toBe(`/runs/${truncatedRun.id}`);
});
