import { exec } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { getCleanEnvironment, ROOT } from '../../support/cli.ts';
import { API_KEY } from '../../support/server.ts';
import {
  getButton,
  getDescription,
  expectAccessible,
  getField,
  blockRequests,
  getLink,
  signIn,
  signOut,
  useDashboard,
} from './dashboard.ts';

const dashboard = useDashboard();
const getHeading = (page, name) => page.getByRole('heading', { level: 1, name });

test('rejects an invalid key and trims whitespace from a valid one', async () => {
  dashboard.expectFailedRequests('401');
  const page = await dashboard.open('/', { key: null });
  await getField(page, 'API key').fill('not-a-key');
  await page.keyboard.press('Enter');
  await expect.poll(() => getDescription(getField(page, 'API key'))).toMatch(/not valid/);
  await expectAccessible(page);

  await signIn(page, ` ${API_KEY} `);
  await page.waitForURL('/playground/map');
});

test('the session survives a reload, and scripts cannot read the key or the cookie', async () => {
  const page = await dashboard.open('/runs/maps');
  await page.reload();
  await getHeading(page, 'Maps').waitFor();

  expect(await page.context().cookies()).toMatchObject([{ httpOnly: true, sameSite: 'Strict' }]);
  const readable = await page.evaluate(
    'JSON.stringify([document.cookie, localStorage, sessionStorage, history.state])',
  );
  expect(readable).not.toContain(API_KEY);
});

test('signing out ends the session', async () => {
  const page = await dashboard.open('/');
  await signOut(page);
  await page.reload();
  await getHeading(page, 'Sign in').waitFor();
});

test('does not report a 401 during sign-out as an expired session', async () => {
  const page = await dashboard.open('/runs/maps');
  const releaseSignOut = await blockRequests(page, '**/api/v1/session');
  const releaseList = await blockRequests(page, '**/api/v1/monitors?*');
  const signingOut = page.waitForRequest('**/api/v1/session');
  const signedOut = signOut(page);
  await signingOut;
  const listing = page.waitForRequest('**/api/v1/monitors?*');
  await getLink(page, 'Monitors').click();
  await listing;

  // Simulates a sign-out that has taken effect while its response is pending.
  await page.context().clearCookies();
  releaseList();
  await page.getByText('This could not be loaded').waitFor();
  releaseSignOut();
  await signedOut;
  expect(await page.getByText('Your session has ended').count()).toBe(0);
});

test('shows sign-in when the key is revoked, then returns to the same URL', async () => {
  dashboard.expectFailedRequests('401');
  const { id, key } = await dashboard.createKey(['runs:read']);
  const page = await dashboard.open('/runs/maps?status=failed', { key });
  await dashboard.api.delete(`/keys/${id}`);
  await page.getByText('Your session has ended').waitFor();

  await signIn(page, API_KEY);
  await expect.poll(() => getField(page, 'Status').inputValue()).toBe('failed');
});

test('shows a connection error, and recovers on Try again', async () => {
  dashboard.expectFailedRequests('ERR_INTERNET_DISCONNECTED');
  const page = await dashboard.open('/runs/maps');
  await page.context().setOffline(true);
  await getLink(page, 'Usage').click();
  await page.getByText('The mapmill server is not responding').waitFor();
  await expectAccessible(page);

  await page.context().setOffline(false);
  await getButton(page, 'Try again').click();
  await page.getByText('Unmetered').waitFor();
});

test('the theme follows the system until one is chosen, and is set before the app loads', async () => {
  const page = await dashboard.open('/', { colorScheme: 'dark' });
  const getBackgroundColor = () =>
    page.evaluate('getComputedStyle(document.documentElement).backgroundColor');
  const dark = await getBackgroundColor();
  await getField(page, 'Light theme').check();
  const light = await getBackgroundColor();
  expect(light).not.toBe(dark);

  await page.route('**/assets/*.js', (route) =>
    route.fulfill({ contentType: 'text/javascript', body: '' }),
  );
  await page.reload();
  await expect.poll(() => getBackgroundColor()).toBe(light);
});

test('the command in the lost key hint creates a working key in a clone', async () => {
  const page = await dashboard.open('/', { key: null });
  const command = await page.locator('code').first().textContent();
  const { stdout } = await promisify(exec)(command, {
    cwd: ROOT,
    env: { ...getCleanEnvironment(), ...dashboard.server.env },
  });
  await signIn(page, stdout.trim());
  await getHeading(page, 'Map').waitFor();
});
