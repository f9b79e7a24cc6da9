import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { waitUntil } from '../support/server.ts';
import { createGate, buildUrlset } from '../support/site.ts';
import { startSiteWithSitemap, createWorkingDirectory } from './working-directory.ts';

async function startBlockedBatch() {
  const workDirectory = createWorkingDirectory();
  const gate = createGate(buildUrlset(['/slow']));
  const [quick, slow] = [
    await startSiteWithSitemap(['/quick']),
    await startSiteWithSitemap(gate.route),
  ];
  workDirectory.list([quick, slow]);
  const running = workDirectory.startBatch();
  await gate.reached;
  await waitUntil(() => workDirectory.finished().length === 1);
  quick.requests.length = 0;
  return { workDirectory, gate, quick, slow, running };
}

async function interruptBatch() {
  const batch = await startBlockedBatch();
  batch.running.child.kill('SIGINT');
  const stopped = await batch.running.exited;
  batch.gate.open();
  return { ...batch, stopped };
}

const buildUsageError = (words) => ({ code: 2, stderr: expect.stringContaining(words) });

test('Ctrl-C keeps finished sites, and saves no part of an unfinished one', async () => {
  const { workDirectory, quick, stopped } = await interruptBatch();
  expect(stopped).toMatchObject({
    code: 130,
    stderr: expect.stringContaining('Stopped at 1/2 sites'),
  });
  expect(workDirectory.files('out/sites')).toHaveLength(1);

  expect((await workDirectory.batch()).code).toBe(0);
  expect(workDirectory.csv().map((row) => row.status)).toEqual(['ok', 'ok']);
  expect(quick.requests).toEqual([]);
  expect(await workDirectory.batch()).toMatchObject(buildUsageError('--refresh'));
});

test('another timeout or limit resumes a batch', async () => {
  const { workDirectory, quick } = await interruptBatch();
  expect((await workDirectory.batch('--timeout', '50000', '--limit', '5')).code).toBe(0);
  expect(quick.requests).toEqual([]);
});

test('rejects a resume with a different selection or list', async () => {
  const { workDirectory } = await interruptBatch();
  expect(await workDirectory.batch('--search', 'a')).toMatchObject(
    buildUsageError('search was unset and is now "a"'),
  );
  workDirectory.list([await startSiteWithSitemap(['/other'])]);
  expect(await workDirectory.batch()).toMatchObject(buildUsageError('of other sites'));
});

test('resumes with the sites of an edited list', async () => {
  const { workDirectory, quick } = await interruptBatch();
  const added = await startSiteWithSitemap(['/added']);
  workDirectory.list([added, quick]);
  await workDirectory.batch();
  expect(workDirectory.csv().map((row) => row.site)).toEqual([added.origin, quick.origin]);
  expect(quick.requests).toEqual([]);
});

test('remaps a site whose result file or journal line is corrupt', async () => {
  const { workDirectory } = await interruptBatch();
  workDirectory.write(`out/sites/${workDirectory.files('out/sites')[0]}`, '');
  appendFileSync(workDirectory.path('out/.mapmill-batch/journal.ndjson'), '\n{"type":"outco');
  await workDirectory.batch();
  expect(workDirectory.csv().map((row) => workDirectory.json(`out/${row.file}`).total)).toEqual([
    1, 1,
  ]);
});

test('rejects a second process while the directory is locked', async () => {
  const { workDirectory, gate, running } = await startBlockedBatch();
  expect(await workDirectory.batch()).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Another mapmill batch'),
  });
  gate.open();
  expect((await running.exited).code).toBe(0);
});
