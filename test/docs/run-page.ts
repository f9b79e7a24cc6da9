// Runs one page's examples from top to bottom, in a directory where mapmill is installed.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { getCleanEnvironment, CLI, ROOT, createTempDirectory } from '../support/cli.ts';
import { API_KEY, waitUntil } from '../support/server.ts';
import { startMockSites } from './mock-sites.ts';

const ENTRIES = process.env.TEST_FROM_SOURCE
  ? { index: 'apps/cli/src/library.ts', sdk: 'packages/sdk/src/index.ts' }
  : { index: 'dist/index.js', sdk: 'dist/sdk.js' };
const getFileUrl = (file) => pathToFileURL(join(ROOT, file)).href;

// Files written to the parent of a page's working directory, so that its imports resolve to them.
// The `mapmill` wrapper only adds `allowNetworks`, for the mock sites on loopback.
const INSTALLATION = {
  'package.json': '{"type": "module"}',
  'bin/mapmill': `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n`,
  'bin/npx': '#!/bin/sh\nexec "$@"\n',
  'node_modules/mapmill/package.json':
    '{"type": "module", "exports": {".": "./index.js", "./sdk": "./sdk.js"}}',
  'node_modules/mapmill/sdk.js': `export * from '${getFileUrl(ENTRIES.sdk)}';`,
  'node_modules/mapmill/index.js': `
    import * as mapmill from '${getFileUrl(ENTRIES.index)}';
    export * from '${getFileUrl(ENTRIES.index)}';
    export class CrawlerClient extends mapmill.CrawlerClient {
      constructor(options) { super({ ...options, allowNetworks: ['127.0.0.0/8'] }); }
    }`,
  'node_modules/standardwebhooks/index.js': `module.exports = require('${join(ROOT, 'node_modules/standardwebhooks')}');`,
};

function writeExecutable(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: 0o755 });
}

/** `binDirectories` are prepended to PATH. */
export async function runPage({ name, steps }, server, binDirectories = []) {
  const home = createTempDirectory();
  onTestFinished(home.remove);
  for (const [file, text] of Object.entries(INSTALLATION))
    writeExecutable(join(home.path, file), text);
  const cwd = join(home.path, 'page');
  mkdirSync(cwd);

  const mockSites = await startMockSites(server.origin, API_KEY);
  onTestFinished(mockSites.close);
  // Two runs, so that the second has a previous run to diff against.
  await server.api.map(mockSites.origin);
  const run = await server.api.map(mockSites.origin);

  let env = {
    ...getCleanEnvironment(),
    ...server.env,
    PATH: [
      join(home.path, 'bin'),
      ...binDirectories,
      dirname(process.execPath),
      process.env.PATH,
    ].join(delimiter),
    NODE_OPTIONS: `--import=${new URL('./loopback-only.ts', import.meta.url).href}`,
    MAPMILL_URL: server.origin,
    MAPMILL_API_KEY: API_KEY,
    RUN_ID: run.id,
  };
  const savedEnv = join(home.path, 'variables.json');

  for (const step of steps) {
    const code = mockSites.rewrite(buildProgram(step));
    if (step.file) {
      writeExecutable(join(cwd, step.file), code);
      continue;
    }
    const script = join(home.path, `example.${step.language}`);
    const saveEnvTrap = `trap 'node -p "JSON.stringify(process.env)" > ${savedEnv}' EXIT`;
    writeExecutable(script, step.language === 'sh' ? `${saveEnvTrap}\n${code}` : code);

    const location = `${name}:${step.line}`;
    if (step.keepsRunning) {
      const dataDirectoryEnv = { MAPMILL_DATA_DIR: join(home.path, `data-${step.line}`) };
      await startAndStop(
        startExample(step, script, { cwd, env: { ...env, ...dataDirectoryEnv } }),
        location,
      );
      continue;
    }
    const example = startExample(step, script, { cwd, env });
    const [exitCode] = await example.closed;
    expect(exitCode, `${location}\n${example.output()}`).toBe(step.exitCode);
    if (step.language === 'sh') env = JSON.parse(readFileSync(savedEnv, 'utf8'));
  }
}

/** In TypeScript each continuation is a nested block, so that it can redeclare a variable. */
function buildProgram({ code, language, continuations = [] }) {
  if (language !== 'ts') return [code, ...continuations].join('\n');
  return [code, ...continuations].join('\n{\n') + '}'.repeat(continuations.length);
}

function startExample({ language }, script, options) {
  const [program, ...args] = {
    sh: ['bash', '-ae', '-o', 'pipefail'],
    ts: ['node'],
    python: ['python'],
  }[language];
  // `detached` creates a process group, so that `stop` also signals the example's child processes.
  const child = spawn(program, [...args, script], {
    ...options,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  let running = true;
  const closed = once(child, 'close').finally(() => (running = false));
  function stop(signal) {
    if (running && child.pid) process.kill(-child.pid, signal);
  }
  onTestFinished(() => stop('SIGKILL'));
  return { closed, stop, isRunning: () => running, output: () => output };
}

async function startAndStop(example, location) {
  const ready = /is running at|worker started|listening/i;
  await waitUntil(() => !example.isRunning() || ready.test(example.output()), { what: location });
  expect(example.isRunning(), `${location}\n${example.output()}`).toBe(true);
  example.stop('SIGTERM');
  await example.closed;
}
