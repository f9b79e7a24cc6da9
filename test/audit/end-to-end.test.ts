import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { auditSchema } from '@mapmill/contracts';
import { AUDIT_OPTIONS } from '@mapmill/results';
import { MapmillClient } from '@mapmill/sdk';
import { parse } from 'csv-parse/sync';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { createTempDirectory, ROOT, runCli } from '../support/cli.ts';
import { API_KEY, startServer } from '../support/server.ts';
import { EXPECTED_FINDINGS, startCleanSite, startFaultySite } from './sites.ts';

let server, clean, faulty;
beforeAll(async () => {
  [server, clean, faulty] = await Promise.all([startServer(), startCleanSite(), startFaultySite()]);
});
afterAll(() => Promise.all([server.stop(), clean.close(), faulty.close()]));

const audit = (site, ...flags) => runCli(['audit', site.origin, ...flags]);

async function auditWithCliAndApi(site) {
  const [local, run] = await Promise.all([
    audit(site, '--format', 'json'),
    server.api.map(site.origin, AUDIT_OPTIONS),
  ]);
  const { body } = await server.api.get(`/runs/${run.id}/audit`);
  expect(local.code).toBe(0);
  expect(body).toEqual(JSON.parse(local.stdout));
  return auditSchema.parse(body);
}

test('the CLI and the API report exactly the expected findings', async () => {
  const { findings, withheld } = await auditWithCliAndApi(faulty);
  const found = findings.map(({ kind, count, urls }) => [
    kind,
    [count, ...urls.map(({ url }) => url)],
  ]);
  const expected = Object.entries(EXPECTED_FINDINGS).map(([kind, path]) => [
    kind,
    [1, faulty.origin + path],
  ]);
  expect(Object.fromEntries(found)).toEqual(Object.fromEntries(expected));
  expect(withheld).toEqual([]);
});

test('a clean site gives no finding', async () => {
  expect(await auditWithCliAndApi(clean)).toMatchObject({
    findings: [],
    withheld: [],
    complete: true,
  });
});

test('a preview whose documents name production is clean under --host-alias', async () => {
  const preview = await startCleanSite('https://shop.test');
  onTestFinished(preview.close);
  expect(
    await audit(preview, '--host-alias', 'shop.test', '--fail-on', 'notice,incomplete'),
  ).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/3 in sitemaps.*\n\nNo findings\.\n$/),
  });
});

test('GET /runs/{id}/audit?format=csv equals --format csv, and --fail-on fails after writing it', async () => {
  const { code, stdout, stderr } = await audit(faulty, '--format', 'csv', '--fail-on', 'error');
  const rows = parse(stdout, { columns: true });
  expect(rows).toHaveLength(Object.keys(EXPECTED_FINDINGS).length);
  expect(rows.find(({ kind }) => kind === 'broken_link')).toMatchObject({
    severity: 'error',
    status_code: '404',
    found_on: `${faulty.origin}/fine`,
  });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/The audit failed: dead_entry \(1\)/)]);
  expect(stderr).not.toContain('orphan');

  const run = await server.api.map(faulty.origin, AUDIT_OPTIONS);
  const { runs } = new MapmillClient({ baseUrl: server.origin, apiKey: API_KEY });
  const download = async (options) => (await runs.exportAudit(run.id, options)).text();
  expect(await download({ format: 'csv' })).toBe(stdout);
  const selected = parse(await download({ format: 'csv', kind: 'orphan' }), { columns: true });
  expect(selected).toMatchObject([{ kind: 'orphan' }]);
  expect(await download({ format: 'junit' })).toContain('<failure type="error"');
});

test('a truncated crawl withholds orphans, and --fail-on orphan exits with 1', async () => {
  const { code, stdout, stderr } = await audit(faulty, '--max-pages', '2', '--fail-on', 'orphan');
  expect(stdout).toMatch(/^The audit is truncated.*maxPages.*\n[^]*Withheld: orphan\. Not every/);
  expect([code, stderr]).toEqual([1, expect.stringContaining('it is truncated, orphan could not')]);
});

test("the manual's CI recipe passes with known broken links, and fails for a new inlink", async () => {
  const site = await startCleanSite('https://example.com');
  const directory = createTempDirectory();
  onTestFinished(site.close);
  onTestFinished(directory.remove);
  const manual = readFileSync(join(ROOT, 'docs/audit.md'), 'utf8');
  const [saveCommand, gateCommand] = manual.match(/^mapmill audit localhost:8080 .*/gm);
  async function runCommand(command) {
    const [words, outputName] = command.replace('localhost:8080', site.origin).split(' > ');
    const resolveFile = (word) => (word.endsWith('.json') ? join(directory.path, word) : word);
    const result = await runCli(words.split(' ').slice(1).map(resolveFile));
    writeFileSync(join(directory.path, outputName), result.stdout);
    return result;
  }

  const brokenLink = '<a href="/gone">Old prices</a>';
  site.routes['/about'].body += brokenLink;
  expect((await runCommand(saveCommand)).stdout).toContain('broken_link');
  expect((await runCommand(gateCommand)).code).toBe(0);
  site.routes['/docs/'].body += brokenLink;
  const { code, stdout } = await runCommand(gateCommand);
  expect([code, stdout.match(/linked from \S+/g)]).toEqual([
    1,
    [`linked from ${site.origin}/docs/`],
  ]);
});

test('rejects a --baseline that is not an audit before any request', async () => {
  const requests = clean.requests.length;
  expect(await audit(clean, '--baseline', join(ROOT, 'package.json'))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('is not a complete JSON audit'),
  });
  expect(clean.requests).toHaveLength(requests);
});

test('rejects an unknown --fail-on value before any request', async () => {
  const requests = clean.requests.length;
  expect(await audit(clean, '--fail-on', 'eror')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Choose from error'),
  });
  expect(clean.requests).toHaveLength(requests);
});
