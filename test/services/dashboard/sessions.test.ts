// One browser, several tabs, workspaces and servers.
import { beforeAll, expect, test } from 'vitest';
import { API_KEY, startServer } from '../../support/server.ts';
import { buildPageUrls } from '../../support/site.ts';
import {
  getButton,
  getField,
  getLink,
  signIn,
  signOut,
  useDashboard,
  waitForStatus,
} from './dashboard.ts';

const dashboard = useDashboard();
let otherKey;
let site;
let run;

beforeAll(async () => {
  await dashboard.server.admin(['workspaces', 'create', 'Other']);
  const { stdout } = await dashboard.server.admin(['keys', 'create', '--workspace', 'Other']);
  otherKey = stdout.trim();
  site = await dashboard.addSite((origin) => buildPageUrls(origin, 2));
  run = await dashboard.api.map(site.origin);
});

test('a tab adopts the session of another tab after sign-out and sign-in', async () => {
  const first = await dashboard.open('/runs/maps');
  const second = await first.context().newPage();
  await second.goto('/runs/maps');
  await getField(second, 'Maps').waitFor();

  await signOut(first);
  await getField(second, 'API key').waitFor();
  await signIn(first, otherKey);
  await second.getByText('Other', { exact: true }).waitFor();
  await getField(second, 'Website').fill(site.origin);
  await getButton(second, 'Map now').click();
  await waitForStatus(second, 'Completed');
});

test('reloads the identity when the session cookie changes without a broadcast', async () => {
  dashboard.expectFailedRequests('403');
  const page = await dashboard.open('/usage');
  await page.request.post('/api/v1/session', { data: { api_key: otherKey } });
  await getLink(page, 'API keys').click();
  await page.getByText('Other', { exact: true }).waitFor();
  expect(await page.getByText('Bootstrap key').count()).toBe(0);
});

test('Back exposes no URL, search or run after sign-out', async () => {
  const page = await dashboard.open('/');
  await getField(page, 'Website').fill(site.origin);
  await getField(page, 'Search').fill('page');
  await getButton(page, 'Map now').click();
  await waitForStatus(page, 'Completed');
  await page.goto('/runs/maps?q=private');
  await signOut(page);

  for (let buildEntries = 0; buildEntries < 3; buildEntries++) {
    if (buildEntries > 0) await page.goBack();
    await page.waitForURL('/');
    await getField(page, 'API key').waitFor();
    expect(await page.evaluate('history.state.usr')).toBeNull();
  }
  await signIn(page, API_KEY);
  await expect.poll(() => getField(page, 'Website').inputValue()).toBe('');
});

test('a download with an expired session shows the sign-in page', async () => {
  dashboard.expectFailedRequests('401');
  const page = await dashboard.open(`/runs/${run.id}`);
  await getButton(page, 'Download').click();
  await page.context().clearCookies();
  await getLink(page, 'CSV').click();
  await page.getByText('Your session has ended').waitFor();
});

test('two servers on one host keep their own sessions', async ({ onTestFinished }) => {
  const other = await startServer();
  onTestFinished(() => other.stop());
  const page = await dashboard.open('/usage');
  await page.request.post(`${other.origin}/api/v1/session`, { data: { api_key: API_KEY } });
  await page.reload();
  await page.getByText('Unmetered').waitFor();
});
