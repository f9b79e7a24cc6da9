import { expect, test } from 'vitest';
import { createApiClient } from '../../support/server.ts';
import { buildPageUrls } from '../../support/site.ts';
import {
  getButton,
  copyToClipboard,
  expectAccessible,
  getField,
  getUrlRows,
  useDashboard,
} from './dashboard.ts';

const dashboard = useDashboard();

test('a new key is shown once, works within its scopes, and stops when it is revoked', async () => {
  const page = await dashboard.open('/keys');
  await getButton(page, 'New key').click();
  await getButton(page, 'Create key').click();
  await page.getByText('Give the key a name.').waitFor();
  await expectAccessible(page);
  await getField(page, 'Name').fill('Reports');
  await getField(page, 'runs:write').uncheck();
  await getButton(page, 'Create key').click();

  const secret = await copyToClipboard(page, getButton(page, 'Copy'));
  const api = createApiClient(dashboard.server.origin, secret);
  expect((await api.get('/account')).body.key).toMatchObject({
    name: 'Reports',
    scopes: ['runs:read'],
  });
  await getButton(page, 'Done').click();
  await getButton(page, 'Revoke Reports').click();
  expect(await page.content()).not.toContain(secret);

  await getButton(page, 'Revoke').click();
  await page.getByRole('row', { name: /Reports.*Revoked/ }).waitFor();
  expect((await api.get('/account')).status).toBe(401);
});

test("offers only the signed-in key's scopes, and signs out when that key is revoked", async () => {
  const { key } = await dashboard.createKey(['keys:manage', 'runs:cancel'], 'Narrow');
  const page = await dashboard.open('/', { key });
  await getButton(page, 'New key').click();
  await expect
    .poll(() => page.getByRole('group', { name: 'Scopes' }).locator('label').allTextContents())
    .toEqual(['runs:cancel', 'keys:manage']);
  await page.keyboard.press('Escape');

  await getButton(page, 'Revoke Narrow').waitFor();
  await expect.poll(() => page.getByRole('button', { name: 'Revoke' }).count()).toBe(1);
  await getButton(page, 'Revoke Narrow').click();
  await getButton(page, 'Revoke').click();
  await page.getByRole('heading', { name: 'Sign in' }).waitFor();
});

test('hides write actions from a key with only runs:read', async () => {
  const site = await dashboard.addSite((origin) => buildPageUrls(origin, 3));
  const run = await dashboard.api.map(site.origin, { limit: 2 });
  const { key } = await dashboard.createKey(['runs:read']);
  const page = await dashboard.open('/', { key });
  await getField(page, 'Maps').waitFor();
  await expect
    .poll(() => page.getByRole('navigation').getByRole('link').allTextContents())
    .toEqual(['Maps', 'Batches', 'Monitors', 'Usage']);
  expect(await page.getByRole('checkbox').count()).toBe(0);

  await page.goto(`/runs/${run.id}`);
  await getUrlRows(page).first().waitFor();
  expect(await page.getByRole('button', { name: /Retry|Delete|Edit|^Map / }).count()).toBe(0);
  await page.goto('/playground/map');
  await page.getByText('It needs the runs:write scope').waitFor();
});
