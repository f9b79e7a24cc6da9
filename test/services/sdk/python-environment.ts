import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from '../../support/cli.ts';

const run = promisify(execFile);

export const PYTHON_SDK = join(ROOT, 'sdks/python');

/** Runs `pip install` in a new environment, and returns that environment's `bin` directory. */
export async function pipInstall(directory, ...args) {
  await run('python3', ['-m', 'venv', directory]);
  await run(join(directory, 'bin/pip'), ['install', '--quiet', ...args]);
  return join(directory, 'bin');
}

export const installPythonSdk = (directory) => pipInstall(directory, PYTHON_SDK);
