import { MapmillError } from '@mapmill/contracts';
import pTimeout from 'p-timeout';
import type { BrowserOptions } from './browser-options.ts';
import { CdpConnection, type CdpTransport } from './cdp-connection.ts';
import { startChromium, type LaunchMode } from './chromium-process.ts';
import { findChromium } from './find-chromium.ts';

const START_TIMEOUT_MS = 30_000;
const CONNECTION_SYSCALLS = new Set(['connect', 'getaddrinfo']);

/**
 * Starts Chromium or connects to `options.endpoint`. Throws `BROWSER_UNAVAILABLE` if there is no
 * browser, and another error if the endpoint responds but is not Chromium.
 */
export function openBrowser(options: BrowserOptions, signal: AbortSignal): Promise<CdpConnection> {
  return options.endpoint
    ? connectBrowser(options.endpoint, signal)
    : launchBrowser(options, signal);
}

async function connectBrowser(endpoint: string, signal: AbortSignal): Promise<CdpConnection> {
  const { connectToEndpoint } = await import('./connect-endpoint.ts');
  const timeoutSignal = AbortSignal.any([signal, AbortSignal.timeout(START_TIMEOUT_MS)]);
  try {
    return await verifyBrowser(await connectToEndpoint(new URL(endpoint), timeoutSignal), signal);
  } catch (error) {
    // The message omits the rest of the URL, which contains the token of a hosted browser.
    const message = `No browser accepted a CDP connection at ${URL.parse(endpoint)?.host ?? 'the endpoint'}.`;
    const { syscall = '' } = error as NodeJS.ErrnoException;
    const isUnreachable =
      timeoutSignal.aborted || error instanceof AggregateError || CONNECTION_SYSCALLS.has(syscall);
    throw isUnreachable ? createUnavailableError(message) : new Error(message);
  }
}

async function launchBrowser(options: BrowserOptions, signal: AbortSignal): Promise<CdpConnection> {
  const { executablePath, sandbox = 'required' } = options;
  const executable = await findChromium(executablePath);
  // On Linux, Chromium does not start its sandbox as root.
  const isRoot = process.platform === 'linux' && process.getuid?.() === 0;

  const modes: LaunchMode[] = [];
  if (sandbox !== 'off') modes.push({ sandbox: true, asNobody: isRoot });
  if (sandbox !== 'required' && isRoot) modes.push({ sandbox: false, asNobody: true });
  if (sandbox !== 'required') modes.push({ sandbox: false, asNobody: false });
  for (const mode of modes) {
    signal.throwIfAborted();
    try {
      return await verifyBrowser(await startChromium(executable, mode), signal);
    } catch {
      // The next mode may be supported.
    }
  }

  if (sandbox !== 'required') {
    throw createUnavailableError(`${executable} did not start. It must be Chromium or Chrome.`);
  }
  const rootHint = isRoot ? `, and the user nobody must be able to run ${executable}` : '';
  throw createUnavailableError(
    `Chromium did not start with its sandbox, which needs user namespaces${rootHint}. To run it without, set MAPMILL_BROWSER_SANDBOX (browser.sandbox in the library) to "preferred".`,
  );
}

async function verifyBrowser(transport: CdpTransport, signal: AbortSignal): Promise<CdpConnection> {
  const connection = new CdpConnection(transport);
  try {
    const response = connection.browser.send('Browser.getVersion');
    const version = await pTimeout(response, { milliseconds: START_TIMEOUT_MS, signal });
    if (!version.protocolVersion) throw new Error('Browser.getVersion has no protocolVersion.');
    return connection;
  } catch (error) {
    connection.close();
    throw error;
  }
}

function createUnavailableError(message: string): MapmillError {
  return new MapmillError('BROWSER_UNAVAILABLE', message);
}
