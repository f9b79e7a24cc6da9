import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CrawlerClient } from '@mapmill/crawler';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { mapJson } from '../../map/map-command.ts';
import { createTempDirectory, startCli } from '../../support/cli.ts';
import { waitUntil } from '../../support/server.ts';
import { createGate, startSite } from '../../support/site.ts';
import { buildScriptedPage } from './scripted-page.ts';

let directory;
let site;
let env;
const getTempPath = (name) => join(directory.path, name);

const readLines = (name) => readFileSync(getTempPath(name), 'utf8').trim().split('\n');
const isRoot = process.getuid() === 0;

/** Writes a wrapper for Chromium that records its arguments and environment, then runs `command`. */
function writeBrowser(command) {
  const recording = 'echo $$ > pid; env > env; echo "$(id -u) $(id -G) $*" >> starts';
  const script = `#!/bin/sh\ncd ${directory.path}; ${recording}\n${command}\n`;
  writeFileSync(getTempPath('browser'), script, { mode: 0o755 });
}

beforeEach(() => {
  directory = createTempDirectory();
  // Under root, the browser is another user.
  chmodSync(directory.path, 0o777);
  writeBrowser('exec chromium "$@"');
  mkdirSync(getTempPath('tmp'));
  env = { MAPMILL_BROWSER_PATH: getTempPath('browser'), TMPDIR: getTempPath('tmp') };
});
afterEach(async () => {
  await site.close();
  directory.remove();
});

/** Chromium leads a process group of its own. */
function isBrowserRunning() {
  const group = readFileSync(getTempPath('pid'), 'utf8').trim();
  const processes = execFileSync('ps', ['-e', '-o', 'pgid=,stat='], { encoding: 'utf8' });
  return new RegExp(`^ *${group} +[^Z ]`, 'm').test(processes);
}

test('Chromium gets none of the secrets in the environment, and leaves no process or file', async () => {
  site = await startSite(buildScriptedPage(`add('/a');`));
  const result = await mapJson([site.origin], { env: { ...env, CLOUD_TOKEN: 's3cret' } });

  expect(result.list).toEqual([`${site.origin}/a`]);
  expect(readFileSync(getTempPath('env'), 'utf8')).not.toContain('s3cret');
  await waitUntil(() => !isBrowserRunning());
  expect(readdirSync(getTempPath('tmp')).filter((name) => name !== 'node-compile-cache')).toEqual(
    [],
  );
});

test.each(['SIGINT', 'SIGKILL'])('%s while a page is rendering ends Chromium', async (signal) => {
  const pending = createGate('');
  site = await startSite({ ...buildScriptedPage(`fetch('/pending');`), '/pending': pending.route });
  const { child, exited } = startCli(['map', site.origin], { env });
  await pending.reached;
  expect(isBrowserRunning()).toBe(true);

  child.kill(signal);
  await exited;
  await waitUntil(() => !isBrowserRunning());
});

test('restarts a browser that dies, and renders the page again', async () => {
  let requestCount = 0;
  site = await startSite({
    ...buildScriptedPage(`fetch('/menu').then(() => add('/a'));`),
    '/menu': (_request, response) => {
      if (++requestCount === 1) process.kill(-Number(readLines('pid')[0]), 'SIGKILL');
      response.end();
    },
  });
  const browser = { executablePath: getTempPath('browser') };
  const result = await new CrawlerClient({ allowSeedHost: true, browser }).map(site.origin);
  expect(result).toMatchObject({ links: [{ url: `${site.origin}/a` }], truncated: false });
  expect(readLines('starts')).toHaveLength(2);
});

test('the deadline terminates a script with an infinite loop', async () => {
  site = await startSite(buildScriptedPage('for (;;);'));
  const result = await mapJson([site.origin, '--deadline', '5000'], { env });
  expect(result).toMatchObject({ list: [], truncated: true });
  expect(result.warnings.join()).toMatch(/did not (?:finish )?load|deadline/);
  await waitUntil(() => !isBrowserRunning());
});

test('Chromium runs in its sandbox, and never as root, even with a private TMPDIR', async () => {
  site = await startSite(buildScriptedPage(`add('/a');`));
  chmodSync(getTempPath('tmp'), 0o700);
  expect((await mapJson([site.origin], { env })).list).toEqual([`${site.origin}/a`]);
  expect(readLines('starts')).toEqual([expect.not.stringContaining('--no-sandbox')]);
  expect(readLines('starts')[0]).toMatch(isRoot ? /^65534 65534 --/ : /^[1-9]/);
});

test('where the sandbox cannot start, Chromium runs without it only when that is allowed', async () => {
  site = await startSite(buildScriptedPage(`add('/a');`));
  writeBrowser('case "$*" in *--no-sandbox*) exec chromium "$@";; esac; exit 1');
  const client = new CrawlerClient({
    allowNetworks: ['127.0.0.1/32'],
    browser: { executablePath: getTempPath('browser') },
  });

  expect((await client.map(site.origin)).warnings.join()).toContain('MAPMILL_BROWSER_SANDBOX');
  expect((await mapJson([site.origin], { env })).warnings.join()).toContain('sandbox');
  expect(readLines('starts').join()).not.toContain('--no-sandbox');

  const preferred = { ...env, MAPMILL_BROWSER_SANDBOX: 'preferred' };
  expect((await mapJson([site.origin], { env: preferred })).list).toEqual([`${site.origin}/a`]);
  expect(readLines('starts').at(-1)).toMatch(/^[1-9].*--no-sandbox/);
});
