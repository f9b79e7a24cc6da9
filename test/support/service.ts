// Runs a third-party server for a test, on a loopback port.
import { spawn, type ChildProcess, type SpawnOptionsWithoutStdio } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { chownSync } from 'node:fs';
import { createServer } from 'node:net';
import { waitUntil } from './server.ts';

const NOBODY = 65_534;

/** Returns a port below the ephemeral range, so that it stays free while its server restarts. */
export async function findFreePort() {
  for (;;) {
    const port = randomInt(15_000, 32_000);
    const server = createServer().listen(port, '127.0.0.1');
    const isFree = await once(server, 'listening').catch(() => false);
    await new Promise((resolve) => server.close(resolve));
    if (isFree) return port;
  }
}

/** Spawn options for a server that cannot run as root. Chowns `paths`; the first is its `cwd`. */
export function getUnprivilegedOptions(...paths: string[]): SpawnOptionsWithoutStdio {
  if (process.getuid?.() !== 0) return { cwd: paths[0] };
  for (const path of paths) chownSync(path, NOBODY, NOBODY);
  return { cwd: paths[0], uid: NOBODY, gid: NOBODY };
}

interface ServiceOptions {
  program: string;
  args: string[];
  ready: RegExp;
  stopSignal: NodeJS.Signals;
  options: SpawnOptionsWithoutStdio;
}

/** Creates a restartable server process. `start` resolves once its output matches `ready`. */
export function createService({ program, args, ready, stopSignal, options }: ServiceOptions) {
  let child: ChildProcess | undefined;
  let exited: Promise<unknown> | undefined;

  async function start() {
    let output = '';
    // Debian installs some servers in sbin, which is not on a non-root user's PATH.
    const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
    const started = spawn(program, args, { ...options, env });

    child = started;
    exited = once(child, 'close');
    for (const stream of [started.stdout, started.stderr]) {
      stream.on('data', (text) => (output += text));
    }
    const earlyExit = exited.then(() => Promise.reject(new Error(`${program} exited: ${output}`)));
    await Promise.race([
      earlyExit,
      waitUntil(() => ready.test(output) || started.exitCode !== null),
    ]);
  }

  async function stop(signal = stopSignal) {
    child?.kill(signal);
    await exited;
  }

  return { start, stop, restart: (signal = stopSignal) => stop(signal).then(start) };
}
