// Generates `mapmill.types` from the OpenAPI document. With `--check`, fails if the file is stale.
import { execFileSync, spawnSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeDefaultApi } from '@mapmill/api';

const SDK_DIRECTORY = join(import.meta.dirname, '..');

/** Returns the generator's path. Its virtual environment is cached until pyproject.toml changes. */
function installGenerator(): string {
  const cacheKey = hash('sha1', readFileSync(join(SDK_DIRECTORY, 'pyproject.toml')));
  const venv = join(SDK_DIRECTORY, '../../node_modules/.cache/python-codegen', cacheKey);
  const marker = join(venv, 'installed');
  if (!existsSync(marker)) {
    const options = { cwd: SDK_DIRECTORY, stdio: 'inherit' } as const;
    execFileSync('python3', ['-m', 'venv', '--clear', venv], options);
    execFileSync(join(venv, 'bin/pip'), ['install', '--quiet', '--group', 'codegen'], options);
    writeFileSync(marker, '');
  }
  return join(venv, 'bin/datamodel-codegen');
}

// The generator reads its options from pyproject.toml.
const { status, error } = spawnSync(installGenerator(), process.argv.slice(2), {
  cwd: SDK_DIRECTORY,
  input: JSON.stringify(describeDefaultApi()),
  stdio: ['pipe', 'inherit', 'inherit'],
});
if (error) throw error;
process.exitCode = status ?? 1;
