import { expect, test } from 'vitest';
import { API_KEY } from '../../support/server.ts';
import { buildPageUrls } from '../../support/site.ts';
import { getButton, getLink, signOut, useDashboard } from './dashboard.ts';

const dashboard = useDashboard();

async function openOperation(page, method, path) {
  const operation = page
    .locator(`.opblock-${method}`)
    .filter({ has: page.locator(`[data-path="${path}"]`) });
  await operation.locator('.opblock-summary-control').click();
  await getButton(operation, 'Try it out').click();
  return operation;
}

test('the API reference needs no sign-in and lists the operations', async () => {
  const page = await dashboard.open('/');
  const path = await getLink(page, 'API reference').getAttribute('href');
  await signOut(page);
  await page.goto(`${path}/`);
  await openOperation(page, 'post', '/api/v1/runs/{id}/retry');
  expect(await page.locator('.errors-wrapper').count()).toBe(0);
});

test('the API reference authenticates with the session and truncates a long response', async () => {
  const site = await dashboard.addSite((origin) => buildPageUrls(origin, 5000));
  const page = await dashboard.open('/');
  await page.goto('/docs');
  const create = await openOperation(page, 'post', '/api/v1/runs');
  await create.locator('textarea').fill(JSON.stringify({ url: site.origin }));
  const [response] = await Promise.all([
    page.waitForResponse('**/api/v1/runs'),
    getButton(create, 'Execute').click(),
  ]);
  const run = await dashboard.api.waitForRun((await response.json()).id);
  expect(run.result_data.total).toBe(5000);

  const read = await openOperation(page, 'get', '/api/v1/runs/{id}');
  await read.getByPlaceholder('id', { exact: true }).fill(run.id);
  await getButton(read, 'Execute').click();
  await read.getByText('Response truncated').waitFor();
  expect(await read.locator('*').count()).toBeLessThan(15_000);
});

test('signing out in another tab clears the responses and the API key', async () => {
  const page = await dashboard.open('/');
  const reference = await page.context().newPage();
  await reference.goto('/docs');
  await reference.locator('.btn.authorize').click();
  await reference.locator('.auth-container input').first().fill(API_KEY);
  await reference.locator('.auth-container .authorize').first().click();
  await reference.locator('.close-modal').click();
  const operation = await openOperation(reference, 'get', '/api/v1/account');
  await getButton(operation, 'Execute').click();
  await operation.getByText('Bootstrap key').waitFor();
  expect(await reference.content()).toContain(API_KEY);

  await Promise.all([reference.waitForEvent('load'), signOut(page)]);
  await reference.locator('.btn.authorize.unlocked').waitFor();
  const content = await reference.content();
  expect(content).not.toContain(API_KEY);
  expect(content).not.toContain('Bootstrap key');
});
