import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';

function runWatched(timeoutMs, code) {
  const module = JSON.stringify(new URL('watchdog.ts', import.meta.url).href);
  const program = `import(${module}).then(({ startWatchdog }) => { startWatchdog(${timeoutMs}); ${code} })`;
  return spawnSync(process.execPath, ['-e', program], { encoding: 'utf8', timeout: 30_000 });
}

test('kills a process in an infinite loop and logs the cause', () => {
  const { signal, stderr } = runWatched(100, 'for (;;);');
  expect(signal).toBe('SIGKILL');
  expect(stderr).toContain('"process hung"');
});

test('neither kills an idle process nor keeps it alive', () => {
  expect(runWatched(2000, 'setTimeout(() => {}, 2500)').status).toBe(0);
});
