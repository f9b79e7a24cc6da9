import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import type { Logger } from 'pino';
import type { WorkerReport } from './worker-ipc.ts';

const RESTART_DELAY_MS = 500;
const METRICS_TIMEOUT_MS = 2000;

/**
 * Runs and restarts `mapmill worker` in a child process, so that mapping cannot block the API, and
 * a crash terminates neither the API nor the embedded database.
 */
export class WorkerSupervisor {
  readonly #environment: NodeJS.ProcessEnv;
  readonly #logger: Logger;
  #child: ChildProcess | undefined;
  #restartTimer: NodeJS.Timeout | undefined;
  #shouldRestart = false;

  constructor(environment: NodeJS.ProcessEnv, logger: Logger) {
    this.#environment = environment;
    this.#logger = logger;
  }

  /** Rejects if the first worker exits during startup. The worker prints the cause to stderr. */
  async start(): Promise<void> {
    const child = this.#fork();
    await new Promise((resolve, reject) => {
      child.once('message', resolve);
      child.once('exit', () => reject(new Error('The worker did not start.')));
    });
    this.#shouldRestart = true;
  }

  async stop(): Promise<void> {
    this.#shouldRestart = false;
    clearTimeout(this.#restartTimer);
    const child = this.#child;
    if (child?.kill('SIGTERM')) await once(child, 'exit');
  }

  /** Returns an empty string if the worker is restarting or does not respond. */
  async readMetrics(): Promise<string> {
    const child = this.#child;
    if (!child) return '';
    try {
      // A send fails only if the child has died, and then the wait below times out.
      child.send('metrics', () => {});
      const signal = AbortSignal.timeout(METRICS_TIMEOUT_MS);
      const [{ metrics = '' }] = (await once(child, 'message', { signal })) as [WorkerReport];
      return metrics;
    } catch (error) {
      this.#logger.warn({ err: error }, 'no metrics from the worker');
      return '';
    }
  }

  #fork(): ChildProcess {
    const child = fork(process.argv[1] ?? '', ['worker'], { env: this.#environment });
    this.#child = child;

    child.on('error', (error) => this.#logger.error({ err: error }, 'worker process error'));
    child.on('close', (code, signal) => {
      this.#child = undefined;
      if (!this.#shouldRestart) return;
      this.#restartTimer = setTimeout(() => {
        this.#logger.error({ workerPid: child.pid, code, signal }, 'restarting the worker');
        this.#fork();
      }, RESTART_DELAY_MS);
    });
    return child;
  }
}
