import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import type { CdpTransport } from './cdp-connection.ts';

/** The user and group `nobody`. */
const NOBODY_ID = 65_534;

/** A page controls the size of some messages, such as that of a request with a body. */
const MAX_MESSAGE_LENGTH = 128 * 1024 * 1024;

const DISABLED_FEATURES = [
  'HttpsUpgrades',
  'HttpsFirstBalancedModeAutoEnable',
  'MediaRouter',
  'OptimizationHints',
  // The toolbar of a headless window would have a renderer process of its own.
  'InitialWebUI',
  'WebUIReloadButton',
  'WebUIOmniboxPopup',
  'WebUIOmniboxAimPopup',
  'WebUIOmniboxFullPopup',
  'PreloadTopChromeWebUI',
  'AimEnabled',
  'LensOverlay',
  // A tab keeps its frame and its renderer process between pages, which makes a load cheaper.
  'RenderDocument',
  'ProactivelySwapBrowsingInstance',
  'PaintHolding',
  // Each tab has its own process, so that a script that hangs affects one page.
  'ProcessPerSiteUpToMainFrameThreshold',
  'SpareRendererForSitePerProcess',
];

const SWITCHES = [
  '--headless',
  '--remote-debugging-pipe',
  '--no-startup-window',
  '--no-first-run',
  // Only the guard proxy is reachable, so Chromium's own services make no connections.
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-extensions',
  '--disable-component-extensions-with-background-pages',
  '--disable-breakpad',
  // A page is loaded with the scheme that it was given, and its timers are not throttled.
  '--disable-field-trial-config',
  `--disable-features=${DISABLED_FEATURES.join(',')}`,
  '--disable-back-forward-cache',
  '--disable-ipc-flooding-protection',
  '--disable-background-timer-throttling',
  '--disable-renderer-backgrounding',
  // A server has no keyring, no graphics card and little shared memory.
  '--password-store=basic',
  '--use-mock-keychain',
  '--disable-gpu',
  '--disable-dev-shm-usage',
  '--mute-audio',
  '--js-flags=--max-old-space-size=1024',
];

// Other variables may contain secrets, and Chromium runs untrusted code.
const INHERITED_VARIABLES = ['PATH', 'LANG', 'TZ', 'SYSTEMROOT'];

export interface LaunchMode {
  sandbox: boolean;
  asNobody: boolean;
}

/**
 * Starts Chromium with an empty profile. Closing the transport kills its process group and deletes
 * the profile. Chromium also exits when this process dies, because its pipe closes.
 */
export async function startChromium(executable: string, mode: LaunchMode): Promise<CdpTransport> {
  const home = mkdtempSync(join(mode.asNobody ? getSharedTmpdir() : tmpdir(), 'mapmill-browser-'));
  let child: ChildProcess | undefined;
  const cleanUp = () => {
    process.off('exit', cleanUp);
    if (child) killProcessGroup(child);
    try {
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    } catch {
      // This runs in event listeners, where an exception would terminate the process.
    }
  };
  process.on('exit', cleanUp);
  try {
    if (mode.asNobody) chownSync(home, NOBODY_ID, NOBODY_ID);
    child = spawnChromium(executable, home, mode);
    await once(child, 'spawn');
  } catch (error) {
    cleanUp();
    throw error;
  }

  const started = child;
  started.once('exit', cleanUp);
  return createPipeTransport(started.stdio[3] as Writable, started.stdio[4] as Readable, () => {
    if (started.exitCode === null && started.signalCode === null) killProcessGroup(started);
  });
}

/** `--remote-debugging-pipe` terminates each JSON message with a NUL. */
function createPipeTransport(input: Writable, output: Readable, close: () => void): CdpTransport {
  // A pipe fails only when the browser has exited, which `onClose` reports.
  for (const pipe of [input, output]) pipe.on('error', () => {});
  return {
    write: (json) => void input.write(`${json}\0`),
    listen(onMessage, onClose) {
      let partial = '';
      output.setEncoding('utf8').on('close', onClose);
      output.on('data', (text: string) => {
        const [first = '', ...rest] = text.split('\0');
        const messages = [partial + first, ...rest];
        partial = messages.pop() ?? '';
        for (const json of messages) onMessage(json);
        if (partial.length > MAX_MESSAGE_LENGTH) output.destroy();
      });
    },
    close,
  };
}

function spawnChromium(executable: string, home: string, mode: LaunchMode): ChildProcess {
  const inherited = Object.fromEntries(
    INHERITED_VARIABLES.map((name) => [name, process.env[name]]),
  );
  const switches = [...SWITCHES, `--user-data-dir=${join(home, 'profile')}`];
  return spawn(executable, mode.sandbox ? switches : [...switches, '--no-sandbox'], {
    cwd: home,
    env: { ...inherited, HOME: home, TMPDIR: home, TEMP: home },
    stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
    // A separate process group receives no terminal signals, and can be killed with one call.
    detached: process.platform !== 'win32',
    ...(mode.asNobody && { uid: NOBODY_ID, gid: NOBODY_ID }),
  });
}

function killProcessGroup({ pid }: ChildProcess): void {
  if (pid === undefined) return;
  try {
    process.kill(process.platform === 'win32' ? pid : -pid, 'SIGKILL');
  } catch {
    // It has already exited.
  }
}

/** Root's temporary directory may be inaccessible to other users. */
function getSharedTmpdir(): string {
  for (let directory = tmpdir(); statSync(directory).mode & 0o001; directory = dirname(directory)) {
    if (directory === dirname(directory)) return tmpdir();
  }
  return '/tmp';
}
