import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findClosedOrigin } from '../api/support.ts';
import { runCli, createTempDirectory } from '../support/cli.ts';

test('serve reports every invalid setting before it creates a database', async () => {
  const directory = createTempDirectory();
  onTestFinished(directory.remove);
  const invalidSettings = {
    MAPMILL_PORT: 'eighty',
    MAPMILL_LEASE_MS: '1',
    MAPMILL_ALLOW_NETWORKS: '10.0.0.0/99',
  };

  const { code, stderr } = await runCli(['serve'], { env: invalidSettings, cwd: directory.path });
  expect(code).toBe(2);
  for (const name of Object.keys(invalidSettings)) expect(stderr).toContain(name);
  expect(existsSync(join(directory.path, '.mapmill'))).toBe(false);
});

test('a database that cannot be reached is reported without its password', async () => {
  const { host } = new URL(await findClosedOrigin());
  const env = { DATABASE_URL: `postgres://mapmill:hunter2@${host}/mapmill` };

  const { code, stderr } = await runCli(['migrate'], { env });
  expect(code).toBe(1);
  expect(stderr).toMatch(/Cannot use the database: .*ECONNREFUSED/);
  expect(stderr).not.toContain('hunter2');
});

test.for(['keys create', 'worker'])(
  '"%s" creates no files in a directory without a database',
  async (command) => {
    const directory = createTempDirectory();
    onTestFinished(directory.remove);

    const { code, stdout, stderr } = await runCli(command.split(' '), { cwd: directory.path });
    expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
    expect(stderr).toMatch(/There is no database in .*\.mapmill\. Set MAPMILL_DATA_DIR/);
    expect(readdirSync(directory.path)).toEqual([]);
  },
);
