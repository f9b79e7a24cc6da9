import { execFile, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { startListedSite } from '../../api/support.ts';
import { createTempDirectory, ROOT } from '../../support/cli.ts';
import { API_KEY, startServer } from '../../support/server.ts';
import { pipInstall } from './python-environment.ts';

const run = promisify(execFile);

test('mapmill.types is up to date: `npm run generate:python` changes nothing', () => {
  const args = ['run', '--silent', 'generate:python', '--', '--check'];
  const { status, stdout, stderr } = spawnSync('npm', args, { cwd: ROOT, encoding: 'utf8' });
  expect(status, stdout + stderr).toBe(0);
});

test('openapi-python-client generates a working client from /openapi.json without warnings', async () => {
  const directory = createTempDirectory();
  onTestFinished(directory.remove);
  const [server, site] = await Promise.all([startServer(), startListedSite(3)]);
  onTestFinished(() => Promise.all([server.stop(), site.close()]));
  const binDirectory = await pipInstall(
    join(directory.path, 'venv'),
    'openapi-python-client~=0.29.1',
    'ruff',
  );
  const options = { cwd: directory.path, env: { PATH: binDirectory, PYTHONPATH: directory.path } };

  const url = `${server.origin}/openapi.json`;
  const flags = ['--meta', 'none', '--output-path', 'generated_client', '--fail-on-warning'];
  await run('openapi-python-client', ['generate', '--url', url, ...flags], options);

  const program = join(import.meta.dirname, 'use_generated_client.py');
  const { stdout } = await run('python', [program, server.origin, API_KEY, site.origin], options);
  expect(JSON.parse(stdout)).toEqual({
    task_links: 2,
    run_links: 3,
    batch_total: 1,
    monitor_sites: 1,
  });
});
