import { openEmbeddedDatabase } from '@mapmill/embedded-db';
import * as store from '@mapmill/store';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createMigratedDataDirectory } from '../support/data-directory.ts';

let db;
let close;

beforeAll(async () => {
  const directory = await createMigratedDataDirectory();
  const embedded = await openEmbeddedDatabase(directory.path);
  const connection = store.connectDatabase(embedded.connectionString, 2);
  db = connection.db;
  close = async () => {
    await connection.close();
    await embedded.close();
    directory.remove();
  };
});
afterAll(() => close());

async function filterValidKeys(...keys) {
  const callers = await Promise.all(keys.map((key) => store.findCallerByKey(db, key)));
  return keys.filter((_, index) => callers[index]);
}

test('only the current MAPMILL_BOOTSTRAP_KEY is valid, even if it was used before', async () => {
  for (const key of ['A', 'B', 'A', 'A', 'C', 'B']) {
    expect(await store.ensureBootstrapKey(db, key)).toEqual({ state: 'chosen' });
    expect(await filterValidKeys('A', 'B', 'C')).toEqual([key]);
  }
});

test('restoring a previous bootstrap key does not restore its sessions', async () => {
  await store.ensureBootstrapKey(db, 'D');
  const token = await store.createSession(db, (await store.findCallerByKey(db, 'D')).keyId, 60_000);
  await store.ensureBootstrapKey(db, 'E');
  await store.ensureBootstrapKey(db, 'D');
  expect(await store.findCallerBySession(db, token)).toBeUndefined();
});

test.for(['while in use', 'once replaced'])(
  'a key that is revoked manually %s stays revoked',
  async (when) => {
    await store.ensureBootstrapKey(db, when);
    const { keyId } = await store.findCallerByKey(db, when);
    if (when === 'once replaced') await store.ensureBootstrapKey(db, 'F');
    await store.revokeKey(db, keyId);
    await store.ensureBootstrapKey(db, 'F');

    expect(await store.ensureBootstrapKey(db, when)).toEqual({ state: 'revoked' });
    expect(await filterValidKeys(when, 'F')).toEqual(['F']);
  },
);
