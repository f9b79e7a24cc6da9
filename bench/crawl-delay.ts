// Measures the request rate of 30 crawls on three workers, for a site with `Crawl-delay: 2`.
// Usage: npm run bench:crawl-delay -- [DURATION_SECONDS]
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Run } from '@mapmill/contracts';
import { createFleet } from '../test/services/fleet/fleet.ts';
import { runCli } from '../test/support/cli.ts';
import { createApiClient } from '../test/support/server.ts';
import { formatMs, measureElapsedMs } from './platform/measure.ts';
import { describeMachine, formatMarkdownTable } from './timing/table.ts';

const RUN_COUNT = 30;
const WORKER_COUNT = 3;
const PAGE_COUNT = 100;
const CRAWLER = 'crawler';
const durationMs = Number(process.argv[2] ?? 30) * 1000;

const requestTimesMs: number[] = [];
let robotsCount = 0;
const site = createServer(({ url, headers }, response) => {
  const origin = `http://${headers.host}`;
  // robots.txt is read before its Crawl-delay is known.
  if (headers['user-agent'] === CRAWLER) {
    if (url === '/robots.txt') robotsCount += 1;
    else requestTimesMs.push(performance.now());
  }
  if (url === '/robots.txt')
    response.end(`User-agent: *\nCrawl-delay: 2\nSitemap: ${origin}/sitemap.txt`);
  else if (url !== '/sitemap.txt') response.end('Text');
  else
    response.end(Array.from({ length: PAGE_COUNT }, (_, index) => `${origin}/${index}\n`).join(''));
});
await once(site.listen(0, '127.0.0.1'), 'listening');
const url = `http://127.0.0.1:${(site.address() as AddressInfo).port}`;

// A worker keeps 3 of 13 crawls for other workspaces, so each takes a third of the runs.
const fleet = await createFleet({ MAPMILL_WORKER_CRAWLS: '13' });
try {
  const { api, origin } = await fleet.startApi();
  await Promise.all(Array.from({ length: WORKER_COUNT }, () => fleet.startWorker()));
  await runCli(['workspaces', 'create', 'other'], { env: fleet.env });
  const key = await runCli(['keys', 'create', '--workspace', 'other'], { env: fleet.env });
  const other = createApiClient(origin, key.stdout.trim());

  const config = { checkPages: true, userAgent: CRAWLER };
  for (let count = 0; count < RUN_COUNT; count++) await api.post('/runs', { url, config });
  await sleep(durationMs);
  const mapMs = await measureElapsedMs(async () => {
    const { result_data: result } = (await other.map(url)) as Run;
    if (result?.total !== PAGE_COUNT)
      throw new Error(`Expected ${PAGE_COUNT} links, got ${result?.total}.`);
  });
  const [active] = (await fleet.postgres.query(
    `SELECT count(*) AS runs, count(DISTINCT worker_id) AS workers FROM runs WHERE status = 'processing'`,
  )) as [{ runs: string; workers: string }];

  const gapsMs = requestTimesMs.slice(1).map((timeMs, index) => timeMs - requestTimesMs[index]!);
  const rate = (1000 * gapsMs.length) / gapsMs.reduce((sum, gapMs) => sum + gapMs, 0);
  const rows = [
    [
      `Requests a second, of ${active.runs} crawls on ${active.workers} workers under \`Crawl-delay: 2\``,
      rate.toFixed(2),
    ],
    ['The shortest interval between two requests', formatMs(Math.min(...gapsMs))],
    ['Requests for robots.txt, which are not counted', String(robotsCount)],
    ["Another workspace's default map of the site meanwhile", formatMs(mapMs)],
  ];
  console.log(`${formatMarkdownTable(['', 'Postgres + Redis'], rows)}\n\n${describeMachine()}`);
} finally {
  await fleet.stop();
  site.close();
}
