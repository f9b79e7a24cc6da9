import type { Logger } from 'pino';

// Added to `graceMs` for draining the API and closing the queue and the pool.
const SHUTDOWN_TIMEOUT_MS = 20_000;

/**
 * Runs a server process until SIGINT, SIGTERM or SIGHUP. Further signals are ignored, because the
 * terminal, npm and a supervisor each forward the same SIGINT.
 */
export async function runUntilSignalled(
  logger: Logger,
  graceMs: number,
  start: (disposables: AsyncDisposableStack) => Promise<void>,
): Promise<void> {
  process.on('uncaughtException', (error) => {
    logger.fatal({ err: error }, 'crashed');
    process.exit(1);
  });

  const stopping = Promise.withResolvers<string>();
  let hasStarted = false;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => (hasStarted ? stopping.resolve(signal) : process.exit(1)));
  }

  {
    await using disposables = new AsyncDisposableStack();
    await start(disposables);
    hasStarted = true;
    const signal = await stopping.promise;
    logger.info({ signal }, 'stopping');
    setTimeout(() => {
      logger.error('shutdown timed out');
      process.exit(1);
    }, graceMs + SHUTDOWN_TIMEOUT_MS);
  }
  // BullMQ leaves timers and sockets behind when it is closed during an outage.
  process.exit();
}
