import { expect, test } from 'vitest';
import { buildPageUrls } from '../../support/site.ts';
import {
  getButton,
  getCard,
  expectAccessible,
  getField,
  getLink,
  useDashboard,
  waitForStatus,
} from './dashboard.ts';

const dashboard = useDashboard();

test('Usage explains that credits used without a balance are not charged', async () => {
  await dashboard.server.admin(['workspaces', 'create', 'Free']);
  const { stdout } = await dashboard.server.admin(['keys', 'create', '--workspace', 'Free']);
  const site = await dashboard.addSite((origin) => buildPageUrls(origin, 1));
  const page = await dashboard.open('/', { key: stdout.trim() });
  await getField(page, 'Website').fill(site.origin);
  await getButton(page, 'Map now').click();
  await waitForStatus(page, 'Completed');
  await getLink(page, 'Usage').click();
  await page.getByText('Credits used1 in 30 days, not charged').waitFor();
  await getCard(page, 'Credit history').getByText('No balance to charge').waitFor();
});

test('charges a run, lists it in Usage and rejects a run when the balance is insufficient', async () => {
  dashboard.expectFailedRequests('402');
  await dashboard.server.admin(['workspaces', 'grant', 'default', '1.5', '--note', 'Trial']);
  const site = await dashboard.addSite((origin) => buildPageUrls(origin, 1));
  const page = await dashboard.open('/');
  await getField(page, 'Website').fill(site.origin);
  await getButton(page, 'Map now').click();
  await waitForStatus(page, 'Completed');

  await page.goBack();
  await getButton(page, 'Map now').click();
  await page
    .getByRole('alert')
    .getByText(/credit/i)
    .waitFor();
  await expect.poll(() => getField(page, 'Website').inputValue()).toBe(site.origin);

  await getLink(page, 'Usage').click();
  await page.getByText('0.5 credits').waitFor();
  await page.getByRole('img', { name: /: 1 map, 1 credit$/ }).waitFor();
  await expect
    .poll(() => getCard(page, 'Credit history').locator('tbody tr').allTextContents())
    .toEqual([
      expect.stringMatching(`^Charge${new URL(site.origin).host}.*−1$`),
      expect.stringMatching(/^GrantTrial.*\+1\.5$/),
    ]);
  await expectAccessible(page);

  await dashboard.server.admin(['workspaces', 'grant', 'default', '1']);
  const { site: slow } = await dashboard.addBlockedSite();
  const { body: run } = await dashboard.api.post('/runs', { url: slow.origin });
  await dashboard.api.post(`/runs/${run.id}/cancel`);
  await dashboard.server.admin(['workspaces', 'grant', 'default', '--', '-0.5']);
  await page.getByText('1 credit', { exact: false }).and(page.getByRole('definition')).waitFor();
  await page.getByRole('row', { name: /^Deduction.*−0\.5$/ }).waitFor();
  await page.getByRole('row', { name: /^Refund.*cancelled/i }).waitFor();
});
