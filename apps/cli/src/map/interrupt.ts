import { constants } from 'node:os';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

// Under npx, SIGINT arrives twice: from the terminal and forwarded by npm.
const REPEAT_WINDOW_MS = 500;

/**
 * Calls `stop` on SIGINT or SIGTERM and sets the exit code to 128 + the signal number. A signal
 * after `REPEAT_WINDOW_MS` terminates the process immediately.
 */
export function onInterrupt(stop: () => void): void {
  function handle(signal: NodeJS.Signals): void {
    process.exitCode = 128 + constants.signals[signal];
    setTimeout(() => {
      for (const name of SIGNALS) process.off(name, handle);
    }, REPEAT_WINDOW_MS).unref();
    stop();
  }
  for (const name of SIGNALS) process.on(name, handle);
}
