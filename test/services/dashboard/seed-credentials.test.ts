import { expect, test } from 'vitest';
import { buildPageUrls } from '../../support/site.ts';
import { getButton, getField, getLink, useDashboard, waitForStatus } from './dashboard.ts';

const dashboard = useDashboard();
const PASSWORD = 'seed-password';

async function addProtectedSite() {
  const site = await dashboard.addSite((origin) => buildPageUrls(origin, 2));
  return { site, seed: site.origin.replace('//', `//ann:${PASSWORD}@`) };
}

const expectAuthorized = (site) =>
  expect(site.requests.at(-1).headers.authorization).toBe(`Basic ${btoa(`ann:${PASSWORD}`)}`);

const readBrowserState = (page) =>
  page.evaluate(() => JSON.stringify([history.state, location.href, sessionStorage, localStorage]));

test('the playground sends URL credentials, and omits them from snippets and history', async () => {
  const { site, seed } = await addProtectedSite();
  const page = await dashboard.open('/');
  await getField(page, 'Website').fill(seed);
  expect(await page.locator('.snippet').textContent()).toContain('//USER:PASSWORD@127.');
  await getButton(page, 'Map now').click();
  await waitForStatus(page, 'Completed');
  expectAuthorized(site);
  expect(await page.content()).not.toContain(PASSWORD);

  await page.goBack();
  await expect.poll(() => getField(page, 'Website').inputValue()).toContain('//[hidden]@');
  expect(await readBrowserState(page)).not.toContain(PASSWORD);
  await getButton(page, 'Map now').click();
  await page.getByText('user name and password in place of [hidden]').waitFor();
});

test('a batch sends URL credentials, and omits them from its draft and its search', async () => {
  const { site, seed } = await addProtectedSite();
  const page = await dashboard.open('/runs/batches');
  await getLink(page, 'New batch').click();
  await getField(page, 'Websites').fill(seed);
  expect(await readBrowserState(page)).not.toContain(PASSWORD);
  await getButton(page, 'Start batch').click();
  await page.getByText('1 of 1 ended').waitFor();
  expectAuthorized(site);

  await page.getByRole('searchbox').fill(seed);
  await expect.poll(() => new URL(page.url()).searchParams.get('q')).toBe(site.origin);
});
