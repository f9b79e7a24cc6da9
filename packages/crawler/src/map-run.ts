import type { Clock } from '@mapmill/concurrency';
import type { Issue } from './model/issue.ts';

const PROGRESS_INTERVAL_MS = 200;
/** How long a stopped map may spend on listing the links that it has buffered. */
const STOP_GRACE_MS = 1000;
const DEFERRED_STOP_POLL_MS = 100;

/** The connections of a run: a `Downloader`, or a pool of them. */
interface Connections {
  /** Aborted by `close`. */
  readonly signal: AbortSignal;
  close(): void;
}

/** What a `MapRun` provides to its task. */
export interface RunControl {
  /** Opens the run's connections, and closes the previous ones. The deadline closes them too. */
  open: <T extends Connections>(create: () => T) => T;
  /** Fails the run with `error`. */
  abort: (error: unknown) => void;
  /** Aborted when a stopped run must end without listing what it has buffered. */
  cutoff: AbortSignal;
}

/** The work of a `MapRun`: a map of a site, or a check of a list of URLs. */
export interface RunTask<Item, Summary, Progress> {
  readonly timeout: number | undefined;
  /** The part of `timeout` that earlier attempts used. */
  readonly elapsedMs?: number | undefined;
  /** While this is true, the deadline and `stop()` are postponed. */
  defersStop?(): boolean;
  start(control: RunControl): AsyncGenerator<Item[], void>;
  getProgress(): Progress;
  finish(total: number, stopIssue: Issue | undefined): Summary;
  /** Called when the run ends or is aborted. Iteration ends after it resolves. */
  close?(stopIssue: Issue | undefined): Promise<void>;
}

interface Caller<Progress> {
  signal: AbortSignal | undefined;
  onProgress: ((progress: Progress) => void) | undefined;
  /** The client's running maps, which it can abort. */
  running: Set<Pick<RunControl, 'abort'>>;
}

/** The lifecycle of one map or check: its start, deadline, cancellation and progress reports. */
export class MapRun<Item, Summary, Progress> {
  readonly #task: RunTask<Item, Summary, Progress>;
  readonly #clock: Clock;
  readonly #caller: Caller<Progress>;
  readonly #resources = new DisposableStack();
  readonly #cutoff = new AbortController();
  #isStarted = false;
  #connections: Connections | undefined;
  #summary: Summary | undefined;
  /** The issue for the deadline or for `stop()`, once either has occurred. */
  #stopIssue: Issue | undefined;
  #closed: Promise<void> | undefined;
  #failure: { error: unknown } | undefined;
  /** Rejects the step that the iterator is waiting for. */
  #rejectStep: ((error: unknown) => void) | undefined;

  constructor(task: RunTask<Item, Summary, Progress>, clock: Clock, caller: Caller<Progress>) {
    this.#task = task;
    this.#clock = clock;
    this.#caller = caller;
  }

  get summary(): Summary {
    if (this.#summary) return this.#summary;
    throw new Error('summary is available only after the links have been iterated to the end.');
  }

  stop(): void {
    const message = 'The map was stopped before it had finished, so the list is incomplete.';
    this.#stop({ code: 'stopped', message, truncates: 'timeout' });
  }

  /** Closes the map's connections immediately. Its iteration throws `error`. */
  readonly abort = (error: unknown): void => {
    this.#failure ??= { error };
    this.#rejectStep?.(this.#failure.error);
    this.#resources.dispose();
  };

  async *[Symbol.asyncIterator](): AsyncGenerator<Item> {
    for await (const links of this.batches()) {
      for (const link of links) {
        this.#throwIfFailed();
        yield link;
      }
    }
  }

  async *batches(): AsyncGenerator<Item[]> {
    if (this.#isStarted) throw new Error('A map can be iterated only once.');
    this.#isStarted = true;
    this.#caller.signal?.throwIfAborted();
    const batches = this.#task.start({
      open: (create) => this.#openConnections(create),
      abort: this.abort,
      cutoff: this.#cutoff.signal,
    });
    const resources = this.#resources;
    resources.defer(() => {
      this.#connections?.close();
      this.#cutoff.abort();
      // This disposes of the request queue, which returns its buffers to the budget.
      batches.return(undefined).catch(() => {});
      this.#closed = this.#task.close?.(this.#stopIssue).catch(this.abort);
    });

    let total = 0;
    try {
      this.#watch();
      for (;;) {
        this.#throwIfFailed();
        const step = Promise.withResolvers<IteratorResult<Item[], void>>();
        this.#rejectStep = step.reject;
        batches.next().then(step.resolve, step.reject);
        const { done, value: links } = await step.promise;
        if (done) break;
        total += links.length;
        yield links;
      }
    } finally {
      resources.dispose();
      await this.#closed;
    }
    // The last `append` of a checkpoint may have failed.
    this.#throwIfFailed();
    this.#summary = this.#task.finish(total, this.#stopIssue);
    this.#caller.onProgress?.(this.#task.getProgress());
  }

  #throwIfFailed(): void {
    if (this.#failure) throw this.#failure.error;
  }

  #openConnections<T extends Connections>(create: () => T): T {
    this.#throwIfFailed();
    this.#connections?.close();
    const connections = (this.#connections = create());
    if (this.#stopIssue) connections.close();
    return connections;
  }

  /** Watches the caller's signal, the deadline and the progress, until the map ends. */
  #watch(): void {
    const { signal, onProgress, running } = this.#caller;
    const { timeout, elapsedMs = 0 } = this.#task;
    const onAbort = (): void => this.abort(signal?.reason);
    running.add(this);
    signal?.addEventListener('abort', onAbort);
    this.#resources.defer(() => {
      running.delete(this);
      signal?.removeEventListener('abort', onAbort);
    });
    if (timeout !== undefined) {
      const message = `The map reached its deadline of ${timeout} ms, so the list is incomplete. Raise the deadline (the timeout option) to get the rest.`;
      this.#setTimer(Math.max(0, timeout - elapsedMs), () =>
        this.#stop({ code: 'deadline_reached', message, truncates: 'timeout' }),
      );
    }
    if (!onProgress) return;

    let reportedCounts = '';
    const reportProgress = (): void => {
      const progress = this.#task.getProgress();
      const counts = JSON.stringify(progress);
      try {
        if (counts !== reportedCounts) onProgress(progress);
        reportedCounts = counts;
      } catch (error) {
        this.abort(error);
      }
    };
    this.#resources.use(setInterval(reportProgress, PROGRESS_INTERVAL_MS).unref());
  }

  #stop(issue: Issue): void {
    if (this.#connections?.signal.aborted || this.#resources.disposed) return;
    if (this.#task.defersStop?.())
      return this.#setTimer(DEFERRED_STOP_POLL_MS, () => this.#stop(issue));
    this.#stopIssue ??= issue;
    this.#connections?.close();
    if (this.#isStarted) this.#setTimer(STOP_GRACE_MS, () => this.#cutoff.abort());
  }

  #setTimer(delayMs: number, callback: () => void): void {
    this.#resources.use(this.#clock.setTimer(delayMs, callback, { keepsAlive: false }));
  }
}
