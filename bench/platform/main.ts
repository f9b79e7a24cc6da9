// Times the server through its interfaces: `npm run bench:platform -- [--only embedded] [NAME...]`.
import { parseArgs } from 'node:util';
import type * as Library from '@mapmill/crawler';
import { describeMachine, formatMarkdownTable } from '../timing/table.ts';
import { createAuditScenario } from './audits.ts';
import { batch } from './batch.ts';
import { abandoned, LOAD_SCENARIOS, manySitemaps, nestedBody } from './isolation.ts';
import { blogMap, denseMap, smallMap } from './latency.ts';
import { listing } from './listing.ts';
import { createLongCrawlScenario } from './long-crawl.ts';
import type { Measurements, Scenario } from './measure.ts';
import { PLATFORMS } from './platform.ts';
import { polls } from './polls.ts';
import { reads } from './reads.ts';

const SCENARIOS: Record<string, Scenario> = {
  small: smallMap,
  blog: blogMap,
  dense: denseMap,
  reads,
  polls,
  batch,
  audit: createAuditScenario(1000),
  'audit-10x': createAuditScenario(10_000),
  crawl: createLongCrawlScenario(2000),
  'long-crawl': createLongCrawlScenario(100_000),
  listing,
  ...LOAD_SCENARIOS,
  sitemaps: manySitemaps,
  abandoned,
  body: nestedBody,
};

const { values, positionals } = parseArgs({
  options: { only: { type: 'string', default: '' } },
  allowPositionals: true,
});
const platforms = Object.entries(PLATFORMS).filter(([name]) =>
  name.toLowerCase().includes(values.only),
);

// The built library, as users get it.
const libraryUrl = new URL('../../dist/index.js', import.meta.url).href;
const { CrawlerClient } = (await import(libraryUrl)) as typeof Library;
const library = new CrawlerClient({ allowNetworks: ['127.0.0.0/8'] });

const columns: Measurements[] = platforms.map(() => ({}));
for (const name of positionals.length > 0 ? positionals : Object.keys(SCENARIOS)) {
  const scenario = SCENARIOS[name];
  if (!scenario)
    throw new Error(
      `Unknown scenario "${name}". Expected one of:  ${Object.keys(SCENARIOS).join(', ')}`,
    );
  for (const [column, [title, start]] of platforms.entries()) {
    console.error(`${name} on ${title}`);
    const platform = await start();
    const measurements = await scenario(platform, library).finally(() => platform.stop());
    console.error(measurements);
    columns[column] = { ...columns[column], ...measurements };
  }
}

const labels = Object.keys(columns[0] ?? {});
const rows = labels.map((label) => [
  label,
  ...columns.map((measurements) => measurements[label] ?? ''),
]);
console.log(`${formatMarkdownTable(['', ...platforms.map(([title]) => title)], rows)}\n`);
console.log(describeMachine());
