import { beforeAll, test } from 'vitest';
import { getCard, expectAccessible, getField, PHONE, useDashboard } from './dashboard.ts';

const dashboard = useDashboard();
let runId;
let batchId;

beforeAll(async () => {
  const long = 'a-very-long-name-'.repeat(20);
  const site = await dashboard.addSite((origin) => [
    { loc: `${origin}/${long}/page`, lastmod: '2026-01-01' },
    `${origin}/docs/page?version=2`,
    `${origin}/docs/other`,
  ]);
  const url = `${site.origin}/${long}`;
  const { body: batch } = await dashboard.api.post('/batches', {
    urls: [url],
    config: { limit: 2 },
  });
  await dashboard.api.waitForRun(batch.run_ids[0]);
  batchId = batch.id;
  runId = (await dashboard.api.map(url, { limit: 2 })).id;
  await dashboard.createKey(['runs:read', 'runs:write', 'runs:retry'], long.slice(0, 100));
});

test.each([
  ['light, on a desktop', { colorScheme: 'light' }],
  ['dark, on a phone', { colorScheme: 'dark', ...PHONE }],
])(
  'every page passes axe and has no horizontal overflow: %s',
  { timeout: 180_000 },
  async (_name, options) => {
    const page = await dashboard.open('/playground/map', options);
    await getCard(page, 'Recent maps').waitFor();
    for (const summary of await page.locator('summary').all()) await summary.click();
    await expectAccessible(page);

    const pages = {
      [`/runs/${runId}`]: page.getByText('No URL was added, removed or changed.'),
      '/runs/maps': getField(page, 'Maps'),
      '/runs/batches': getField(page, 'Batches'),
      [`/runs/batches/${batchId}`]: getField(page, 'Maps'),
      '/runs/batches/new': getField(page, 'Websites'),
      '/monitors': page.getByText('No monitors yet'),
      '/monitors/new': getField(page, 'Websites'),
      '/keys': getField(page, 'API keys'),
      '/usage': getCard(page, 'Daily usage'),
      '/nowhere': page.getByText('There is no such page'),
    };
    for (const [path, content] of Object.entries(pages)) {
      await page.goto(path);
      await content.waitFor();
      await expectAccessible(page);
    }
  },
);
