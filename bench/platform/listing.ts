import { queryDatabase } from '../../test/support/services.ts';
import { DOCS } from '../site/site-shape.ts';
import {
  measureMedianTimes,
  formatMs,
  countOccurrences,
  withSite,
  type Candidate,
  type Scenario,
} from './measure.ts';
import { fetchBytes } from './platform.ts';

const RUNS = 1_000_000;
const RUNS_PER_STATEMENT = 50_000;
const PAGE_SIZE = 20;

// Copies of a real run. One in fifty has failed, and every 5,000 are a batch.
const COPY_RUN = `
  WITH copies AS (
    INSERT INTO runs (id, workspace_id, batch_id, batch_index, status, outcome, seed, url, config, request_hash, proxy_plan,
      credits_millis, progress, summary, details, complete, started_at, completed_at)
    SELECT gen_random_uuid(), workspace_id, ('00000000-0000-4000-8000-' || lpad((n / 5000)::text, 12, '0'))::uuid,
      n % 5000, CASE WHEN n % 50 = 0 THEN 'failed' ELSE 'completed' END,
      CASE WHEN n % 50 = 0 THEN 'failed' ELSE 'ok' END, 'site-' || n || '.test',
      'https://site-' || n || '.test/', config, md5(n::text), proxy_plan, credits_millis, progress,
      summary, details, complete, started_at, completed_at
    FROM runs, generate_series($2::int, $2::int + ${RUNS_PER_STATEMENT - 1}) AS n WHERE id = $1
  )
  UPDATE workspaces SET run_count = run_count + ${RUNS_PER_STATEMENT}`;

/** Listing and paging with a million runs stored. Each response includes its exact total. */
export const listing: Scenario = async (platform) => {
  const { client, databaseUrl } = platform;
  const { id } = await withSite(DOCS, async (url) =>
    client.runs.wait((await client.map({ url })).id),
  );
  for (let first = 0; first < RUNS; first += RUNS_PER_STATEMENT) {
    await queryDatabase(databaseUrl, COPY_RUN, [id, first]);
  }
  await queryDatabase(databaseUrl, 'VACUUM ANALYZE runs');
  const batchId = (await client.runs.list({ limit: 1 })).runs[0]?.batch_id;

  const createPageRequest =
    (query: string): Candidate =>
    async () => {
      const bytes = await fetchBytes(platform, `/api/v1/runs?${query}`);
      return () => countOccurrences(bytes, '"workspace_id":');
    };
  const times = await measureMedianTimes(
    {
      'first page': createPageRequest('page=1'),
      'page 1,000': createPageRequest('page=1000'),
      'middle page': createPageRequest(`page=${RUNS / PAGE_SIZE / 2}`),
      'last page': createPageRequest(`page=${RUNS / PAGE_SIZE}`),
      '`status=completed`': createPageRequest('status=completed'),
      '`status=failed`': createPageRequest('status=failed'),
      '`outcome=failed`': createPageRequest('outcome=failed'),
      '`batch_id`': createPageRequest(`batch_id=${batchId}`),
      'text search': createPageRequest('q=site-4242'),
    },
    { rounds: 7, expected: PAGE_SIZE },
  );
  const rows = Object.entries(times).map(([name, time]) => [
    `1,000,000 runs, ${name}`,
    formatMs(time),
  ]);
  return Object.fromEntries(rows) as Record<string, string>;
};
