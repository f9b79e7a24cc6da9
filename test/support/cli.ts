// Runs the mapmill command as a real process.
import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** The built CLI entry point, or its source if TEST_FROM_SOURCE is set. */
export const CLI = join(
  ROOT,
  process.env.TEST_FROM_SOURCE ? 'apps/cli/src/main.ts' : 'bin/mapmill.js',
);

// Variables that would point a test at the developer's database or proxy.
const EXCLUDED_ENV = /^(?:MAPMILL_|(?:DATABASE|DIRECT|REDIS)_URL$|PGSSL|(?:https?|all|no)_proxy$)/i;

export const getCleanEnvironment = () =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => !EXCLUDED_ENV.test(name)));

interface CliOptions {
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  input?: string;
}

interface CliExit {
  code: number | null;
  signal: string | null;
  stdout: string;
  stderr: string;
}

/** Starts `mapmill ...args`. `exited` resolves to `{ code, signal, stdout, stderr }`. */
export function startCli(args: string[], { env = {}, cwd, input }: CliOptions = {}) {
  const child = spawn(process.execPath, [CLI, ...args], {
    cwd,
    env: { ...getCleanEnvironment(), ...env },
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  }
  child.stdin.end(input);
  const exited = new Promise<CliExit>((resolve) => {
    child.on('close', (code, signal) => resolve({ code, signal, ...output }));
  });
  return { child, output, exited };
}

export const runCli = (args: string[], options: CliOptions = {}) => startCli(args, options).exited;

/** Creates a directory under `os.tmpdir()`. `remove` deletes it recursively. */
export function createTempDirectory() {
  const path = mkdtempSync(join(tmpdir(), 'mapmill-test-'));
  return { path, remove: () => rmSync(path, { recursive: true, force: true, maxRetries: 5 }) };
}
