import { expect, test } from 'vitest';
import { buildHtmlPage } from '../../support/site.ts';
import { getCard, getField, getUrlRows, useDashboard } from './dashboard.ts';

const MARKUP = '<img src=x id=planted onerror=alert(1)>';
const escapeMarkup = (text) => text.replaceAll('<', '&lt;').replaceAll('>', '&gt;');

const dashboard = useDashboard();

async function expectShownAsText(page, parent) {
  await expect.poll(() => parent.textContent()).toContain(MARKUP);
  expect(await page.locator('#planted').count()).toBe(0);
}

test('markup in a title, a URL or a warning shows as text', async () => {
  const site = await dashboard.addSite(
    (origin) => [
      escapeMarkup(`${origin}/${MARKUP}/page`),
      escapeMarkup(MARKUP),
      'javascript:alert(1)',
    ],
    () => ({ '/': buildHtmlPage(`<a href="/titled">${escapeMarkup(MARKUP)}</a>`) }),
  );
  const run = await dashboard.api.map(site.origin);
  const page = await dashboard.open(`/runs/${run.id}`);

  await expectShownAsText(page, getField(page, 'List of URLs'));
  await expectShownAsText(page, getCard(page, 'Sections'));
  await expectShownAsText(page, getField(page, 'Warnings'));

  const links = await getUrlRows(page).evaluateAll((all) =>
    all.map(({ href, rel, target }) => ({ href, rel, target })),
  );
  expect(links).toEqual(
    run.result_data.links.map(({ url }) => ({
      href: url,
      rel: 'noopener noreferrer',
      target: '_blank',
    })),
  );
});

test("markup in a search or a key's name shows as text", async () => {
  const site = await dashboard.addSite((origin) => [`${origin}/a`]);
  const run = await dashboard.api.map(site.origin, { search: MARKUP, searchMode: 'phrase' });
  await dashboard.createKey(['runs:read'], MARKUP);

  const page = await dashboard.open('/');
  for (const path of [`/runs/${run.id}`, '/runs/maps', '/keys']) {
    await page.goto(path);
    await expectShownAsText(page, page.getByRole('main'));
  }
});
