// The migration reimplements `getSelection`, the coverage inference and `getOutcome` in SQL. These
// tests compare both implementations.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import {
  BASIC_PLAN,
  DEFAULT_SERVER_LIMITS,
  getOutcome,
  runConfigSchema,
  SITEMAP_FORMATS,
} from '@mapmill/contracts';
import { openEmbeddedDatabase } from '@mapmill/embedded-db';
import {
  admitRuns,
  connectDatabase,
  findRun,
  hasLargeDetails,
  migrateDatabase,
  readSummary,
  retryRuns,
} from '@mapmill/store';
import { upgradeResult } from '@mapmill/results';
import * as fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createTempDirectory } from '../support/cli.ts';
import { queryDatabase } from '../support/services.ts';

const read = (name) => readFileSync(new URL(`dumps/${name}`, import.meta.url), 'utf8');
const { answers: responses, largeRun } = JSON.parse(read('0.1.0.json'));
const original = responses[`/runs/${largeRun}?links=false`];
const { sitemap: _sitemap, headers: _headers, ...defaults } = original.config;
const workspaceId = original.workspace_id;
const settings = { proxyPlans: [{ ...BASIC_PLAN, multiplier: 0 }], maxBacklog: 1000 };
const configSchema = runConfigSchema(DEFAULT_SERVER_LIMITS);

const patterns = fc.array(fc.constantFrom('^/b', '^/A', 'é"\\\\', '^/a'), { maxLength: 4 });
const options = fc.record(
  {
    search: fc.constantFrom('Shoes', 'ü "x"'),
    searchMode: fc.constantFrom('words', 'phrase'),
    includeSubdomains: fc.boolean(),
    ignoreQueryParameters: fc.constant(false),
    sitemapMode: fc.constantFrom('include', 'only', 'skip'),
    sitemap: fc.constant('https://a.example/s.xml'),
    filterByPath: fc.boolean(),
    includePaths: patterns,
    excludePaths: patterns,
    modifiedSince: fc.constant('2026-01-01'),
    respectRobotsTxt: fc.boolean(),
  },
  { requiredKeys: [] },
);
const documentUrl = fc.constantFrom('https://a.example/1', 'https://a.example/2');
const result = fc.record({
  total: fc.constantFrom(0, 5, 5),
  truncated: fc.constantFrom(false, false, true),
  page_status_code: fc.constantFrom(200, 403, null),
  warnings: fc.constant(['NUL \0, half a pair \ud800, and the text \\u0000']),
  sitemap_details: fc.array(
    fc.record({
      url: documentUrl,
      parent: fc.option(documentUrl),
      format: fc.constantFrom(null, ...SITEMAP_FORMATS),
      entries: fc.nat(2),
      outcome: fc.constantFrom('read', 'read', 'partial', 'duplicate', 'not_found'),
    }),
    { maxLength: 4 },
  ),
});

let directory, embedded, connection, runs;

beforeAll(async () => {
  const samples = await fc.sample(fc.record({ options, result }), { seed: 11, numRuns: 80 });
  runs = samples.map((sample, index) => {
    const { sitemap_details, ...summary } = sample.result;
    const sitemaps = index === 0 ? Array(20_000).fill('https://a.example/s.xml') : [];
    const config = { ...defaults, ...sample.options };
    return { ...sample, id: randomUUID(), config, summary, details: { sitemaps, sitemap_details } };
  });

  directory = createTempDirectory();
  embedded = await openEmbeddedDatabase(directory.path);
  const url = embedded.connectionString;
  await queryDatabase(url, read('0.1.0.sql'));
  const serializeColumn = (name) => runs.map((run) => JSON.stringify(run[name]));
  await queryDatabase(
    url,
    `INSERT INTO public.runs (id, config, summary, sitemaps, workspace_id, status, seed, url, request_hash, proxy_plan, credits_millis)
     SELECT *, $5, 'completed', 'a.example', 'https://a.example/', 'old', 'Basic', 0
     FROM unnest($1::uuid[], $2::json[], $3::json[], $4::json[])`,
    [
      runs.map(({ id }) => id),
      serializeColumn('config'),
      serializeColumn('summary'),
      serializeColumn('details'),
      workspaceId,
    ],
  );
  await migrateDatabase(url);
  connection = connectDatabase(url, 2);
});

afterAll(async () => {
  await connection.close();
  await embedded.close();
  directory.remove();
});

test('a 0.1.0 result keeps all fields, and gains coverage and outcome', async () => {
  for (const { id, config, summary, details } of runs) {
    const { coverage, complete } = upgradeResult({ ...summary, ...details }, config);
    const expected = { ...summary, ...details, coverage, complete };
    const stored = await findRun(connection.db, workspaceId, id);
    expect(await readSummary(connection.db, stored)).toEqual(expected);
    expect(stored.run.outcome).toBe(getOutcome(expected));
    expect(hasLargeDetails(stored)).toBe(details.sitemaps.length > 0);
  }
});

test('an equivalent new request and a retry have the request hash of the 0.1.0 run', async () => {
  const { db } = connection;
  for (const run of runs.slice(0, 40)) {
    const { requestHash } = await findRun(db, workspaceId, run.id);
    const config = configSchema.parse({ ...run.options, timeout: 5000 });
    const again = await admitRuns(db, settings, { workspaceId, urls: ['a.example'], config });
    const configure = (previous) => configSchema.parse(previous);
    const retry = await retryRuns(db, settings, {
      workspaceId,
      target: { runId: run.id },
      configure,
    });
    expect([again.created.requestHash, retry.created.requestHash]).toEqual([
      requestHash,
      requestHash,
    ]);
  }
});
