import { Worker } from 'node:worker_threads';

// Counts missed ticks, not time, so that a paused process or a sleeping machine is not killed.
const WATCH = `
  const { parentPort, workerData } = require('node:worker_threads');
  let missedTicks = 0;
  parentPort.on('message', () => (missedTicks = 0));
  setInterval(() => {
    if (++missedTicks < workerData.maxMissedTicks) return;
    require('node:fs').writeSync(2, workerData.logLine);
    process.kill(process.pid, 'SIGKILL');
  }, workerData.tickMs);`;

/**
 * Kills this process if its event loop is blocked for `timeoutMs`. A hung worker loses its leases,
 * but is restarted only after it exits.
 */
export function startWatchdog(timeoutMs: number): void {
  const maxMissedTicks = 10;
  const tickMs = timeoutMs / maxMissedTicks;
  const logLine = `${JSON.stringify({ level: 'fatal', pid: process.pid, msg: 'process hung' })}\n`;
  const watcher = new Worker(WATCH, {
    eval: true,
    execArgv: [],
    workerData: { maxMissedTicks, tickMs, logLine },
  });
  watcher.unref();
  setInterval(() => watcher.postMessage('alive'), tickMs).unref();
}
