import { fork, type ChildProcess } from 'node:child_process';
import { addAbortListener, on, once } from 'node:events';
import {
  MapmillError,
  type ErrorCode,
  type Link,
  type MapProgress,
  type MapSummary,
} from '@mapmill/contracts';
import { resolveBundledFile } from '@mapmill/contracts/settings';
import type { Checkpoint, CrawlerClientOptions, MapCallOptions, MapStream } from '@mapmill/crawler';
import { WORKER_LOST_MESSAGE, type ClaimedRun } from '@mapmill/store';
import { FairSemaphore } from '@mapmill/concurrency';
import { serveIpcCoordinator } from '../hosts/ipc-coordinator.ts';
import type { PostgresHostCoordinator } from '../hosts/postgres-coordinator.ts';
import { waitWithTimeout } from '../repeat.ts';
import { isRestartableCrawl } from './run-checkpoint.ts';

const MAX_PROCESSES = 4;
// A map stops at its `timeout`, so a child that is silent for this much longer is killed.
const WATCHDOG_GRACE_MS = 15_000;
const FLUSH_TIMEOUT_MS = 2000;
const KILL_AFTER_MS = 500;

export type LinkStream = Pick<MapStream, 'batches' | 'stop' | 'summary'>;

export interface MapHooks {
  signal: AbortSignal;
  checkpoint: Checkpoint | undefined;
  onProgress: (progress: MapProgress) => void;
}

/** The first message to the child. */
export interface IsolatedRequest {
  type: 'start';
  clientOptions: CrawlerClientOptions;
  seed: string;
  options: MapCallOptions & { timeout: number };
  checkpoint: Pick<Checkpoint, 'elapsedMs'> | undefined;
}

/** A message to the child. It awaits a reply of the same `type` to `links`, `read` and `append`. */
export type IsolatedCommand =
  | IsolatedRequest
  | { type: 'links' | 'append' | 'stop' | 'abort' }
  | { type: 'read'; chunk: Uint8Array | undefined };

export type IsolatedReport =
  | { type: 'links'; links: Link[] }
  | { type: 'read' }
  | { type: 'append'; chunk: Uint8Array }
  | { type: 'progress'; progress: MapProgress }
  | { type: 'summary'; summary: MapSummary }
  | { type: 'error'; code: ErrorCode | undefined; message: string };

const createProcessLimit = () =>
  new FairSemaphore({ perWorkspace: MAX_PROCESSES, overall: MAX_PROCESSES });

/** Runs each map in a child process, where a crash affects no other run. */
export class IsolatedMaps {
  readonly #clientOptions: CrawlerClientOptions;
  readonly #hostCoordinator: PostgresHostCoordinator;
  readonly #mapProcesses = createProcessLimit();
  /** A crawl may keep its process for hours, so other maps do not wait for these. */
  readonly #crawlProcesses = createProcessLimit();

  constructor(clientOptions: CrawlerClientOptions, hostCoordinator: PostgresHostCoordinator) {
    this.#clientOptions = clientOptions;
    this.#hostCoordinator = hostCoordinator;
  }

  streamLinks(
    run: ClaimedRun,
    options: IsolatedRequest['options'],
    hooks: MapHooks,
    onStart: (pid: number | undefined) => void,
  ): LinkStream {
    const { seed, workspaceId } = run;
    const { signal } = hooks;
    const hostCoordinator = this.#hostCoordinator;
    const request: IsolatedRequest = {
      type: 'start',
      clientOptions: this.#clientOptions,
      seed,
      options,
      checkpoint: hooks.checkpoint && { elapsedMs: hooks.checkpoint.elapsedMs },
    };
    const stopController = new AbortController();
    const stopSignal = stopController.signal;
    const acquireMapPermit = () => this.#mapProcesses.acquire({ workspaceId, signal });
    // A crawl that is stopped while it waits ends quickly, so it takes the permit of a map.
    const acquireCrawlPermit = () =>
      this.#crawlProcesses
        .acquire({ workspaceId, signal: AbortSignal.any([signal, stopSignal]) })
        .catch(acquireMapPermit);
    let summary: MapSummary | undefined;
    return {
      async *batches() {
        const releasePermit = await (isRestartableCrawl(run)
          ? acquireCrawlPermit()
          : acquireMapPermit());
        try {
          summary = yield* mapInChild(request, { ...hooks, stopSignal, hostCoordinator, onStart });
        } finally {
          releasePermit();
        }
      },
      stop: () => stopController.abort(),
      get summary() {
        if (!summary) throw new Error('The map has not ended.');
        return summary;
      },
    };
  }
}

interface ChildHooks extends MapHooks {
  stopSignal: AbortSignal;
  hostCoordinator: PostgresHostCoordinator;
  onStart: (pid: number | undefined) => void;
}

async function* mapInChild(
  request: IsolatedRequest,
  { signal, stopSignal, checkpoint, hostCoordinator, onProgress, onStart }: ChildHooks,
): AsyncGenerator<Link[], MapSummary> {
  signal.throwIfAborted();
  const entry = resolveBundledFile(import.meta.url, {
    source: '../isolated-map-process.ts',
    bundle: 'isolated-map-process.js',
  });
  const child = fork(entry, {
    serialization: 'advanced',
    // A Ctrl-C or SIGTERM meant for the worker must not look like a crash of the map.
    detached: true,
  });
  onStart(child.pid);
  const startWatchdog = () =>
    setTimeout(() => child.kill('SIGKILL'), request.options.timeout + WATCHDOG_GRACE_MS);
  let watchdog = startWatchdog();
  const failure = new AbortController();
  if (checkpoint) serveCheckpoint(child, checkpoint, (error) => failure.abort(error));

  try {
    sendCommand(child, request);
    serveIpcCoordinator(child, hostCoordinator);
    using _stopListener = addAbortListener(stopSignal, () => sendCommand(child, { type: 'stop' }));
    const options = { signal: AbortSignal.any([signal, failure.signal]), close: ['disconnect'] };
    for await (const [message] of on(child, 'message', options)) {
      const report = message as IsolatedReport;
      if (report.type === 'summary') return report.summary;
      if (report.type === 'error') {
        throw report.code
          ? new MapmillError(report.code, report.message)
          : new Error(report.message);
      }
      if (report.type === 'progress') onProgress(report.progress);
      if (report.type === 'links') {
        // The watchdog is paused while the links are stored.
        clearTimeout(watchdog);
        yield report.links;
        watchdog = startWatchdog();
        sendCommand(child, { type: 'links' });
      }
    }
    throw new MapmillError('WORKER_LOST', WORKER_LOST_MESSAGE);
  } catch (error) {
    throw failure.signal.aborted ? failure.signal.reason : error;
  } finally {
    clearTimeout(watchdog);
    if (checkpoint && signal.aborted && child.connected) {
      // The child appends its last downloads, and then disconnects.
      sendCommand(child, { type: 'abort' });
      await waitWithTimeout(FLUSH_TIMEOUT_MS, once(child, 'disconnect'));
    }
    stopChild(child);
  }
}

/** Responds to the child's `read` and `append` requests, because it has no database access. */
function serveCheckpoint(
  child: ChildProcess,
  checkpoint: Checkpoint,
  onError: (error: unknown) => void,
): void {
  const chunks = (async function* () {
    yield* checkpoint.chunks;
  })();
  async function respond(report: IsolatedReport): Promise<void> {
    if (report.type === 'read') {
      const { done, value } = await chunks.next();
      sendCommand(child, { type: 'read', chunk: done ? undefined : value });
    } else if (report.type === 'append') {
      await checkpoint.append(report.chunk);
      sendCommand(child, { type: 'append' });
    }
  }
  child.on('message', (report: IsolatedReport) => void respond(report).catch(onError));
}

// A send fails only if the child has died, which `mapInChild` reports.
function sendCommand(child: ChildProcess, command: IsolatedCommand): void {
  child.send(command, () => {});
}

// Disconnecting first lets the child close its browser.
function stopChild(child: ChildProcess): void {
  if (child.connected) child.disconnect();
  setTimeout(() => child.kill('SIGKILL'), KILL_AFTER_MS).unref();
}
