import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { zstdDecompressSync, zstdCompressSync } from 'node:zlib';
import { verifyBackup } from '@mapmill/store';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startListedSite } from '../api/support.ts';
import { runCli, createTempDirectory } from '../support/cli.ts';
import { createMigratedDataDirectory } from '../support/data-directory.ts';
import { startProcess, startServer } from '../support/server.ts';

const directory = createTempDirectory();
const file = join(directory.path, 'mapmill.backup');
let site;
let server;
let run;

beforeAll(async () => {
  [site, server] = await Promise.all([startListedSite(2500), startServer()]);
  run = await server.api.map(site.origin);
  expect(await server.admin(['backup', file])).toMatchObject({ code: 0, stdout: '' });
});
afterAll(async () => {
  await Promise.all([server.stop(), site.close()]);
  directory.remove();
});

test('backup writes one file that only its owner can read', () => {
  expect(readdirSync(directory.path)).toEqual(['mapmill.backup']);
  expect(statSync(file).mode & 0o077).toBe(0);
});

test('restores a backup of a running server, and lists new runs before restored ones', async () => {
  const target = await createMigratedDataDirectory();
  onTestFinished(target.remove);
  const env = { MAPMILL_DATA_DIR: target.path };
  const restored = await runCli(['restore', file], { env });
  expect(restored).toMatchObject({ code: 0, stdout: expect.stringContaining(target.path) });

  const { api, stop } = await startProcess('api', { ...env, MAPMILL_BOOTSTRAP_KEY: '' });
  onTestFinished(() => stop());
  expect(await api.waitForRun(run.id)).toEqual(run);
  const added = await api.post('/runs', { url: site.origin });
  expect((await api.get('/runs')).body.runs.map(({ id }) => id)).toEqual([added.body.id, run.id]);
});

test('restore rejects a database that is not empty', async () => {
  const { code, stderr } = await server.admin(['restore', file]);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('is not empty') });
  expect(await server.api.waitForRun(run.id)).toEqual(run);
});

const transformLines = (edit) => (bytes) =>
  zstdCompressSync(
    `${edit(zstdDecompressSync(bytes).toString().trimEnd().split('\n')).join('\n')}\n`,
  );

test.for([
  ['truncated by half', (bytes) => bytes.subarray(0, bytes.length / 2), /damaged/],
  ['without its last byte', (bytes) => bytes.subarray(0, -1), /damaged/],
  ['with one bit changed', (bytes) => bytes.with(-500, bytes.at(-500) ^ 1), /damaged/],
  ['without its end', transformLines((lines) => lines.slice(0, -1)), /damaged/],
  ['without some rows', transformLines((lines) => lines.toSpliced(2, 1)), /damaged/],
  [
    'of a later version',
    transformLines((lines) => lines.with(0, lines[0].replace(/"schema":"/, '$&0'))),
    /needs mapmill .* or later/,
  ],
  ['that is empty', () => '', /damaged/],
  ['of text', () => 'CREATE TABLE runs ();', /not a mapmill backup/],
  [
    'of other compressed text',
    () => zstdCompressSync('CREATE TABLE runs ();'),
    /not a mapmill backup/,
  ],
])('verifyBackup rejects a file %s', async ([, damage, message]) => {
  const damaged = join(directory.path, 'damaged');
  writeFileSync(damaged, damage(readFileSync(file)));
  await expect(verifyBackup(damaged)).rejects.toThrow(message);
});

test('a rejected restore creates no database, and a failed backup keeps the existing file', async () => {
  const before = readFileSync(file);
  const options = { cwd: directory.path, input: before.subarray(0, 1000) };
  const [restored, backedUp] = await Promise.all([
    runCli(['restore'], options),
    runCli(['backup', file], options),
  ]);
  expect(restored.stderr).toContain('Nothing was restored: standard input is damaged');
  expect(backedUp.stderr).toContain('There is no database in');
  expect([restored.code, backedUp.code]).toEqual([2, 1]);
  expect(existsSync(join(directory.path, '.mapmill'))).toBe(false);
  expect(readFileSync(file)).toEqual(before);
});
