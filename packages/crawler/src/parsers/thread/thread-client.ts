import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { resolveBundledFile } from '@mapmill/contracts/settings';
import type { ThreadRequest } from './messages.ts';

/** Below this text length, the thread's start-up and JIT warm-up cost more than it saves. */
const MIN_EXPECTED_LENGTH = 24 * 1024 * 1024;
const YOUNG_GENERATION_MB = 24;

/**
 * A worker thread that parses sitemaps and pages. It keeps the process alive only while a request is pending.
 */
export class ParserThread {
  readonly #worker: Worker;
  readonly #pendingRequests: PromiseWithResolvers<unknown>[] = [];
  #isReady = false;
  #failure: Error | undefined;

  constructor() {
    const file = resolveBundledFile(import.meta.url, {
      source: './parser-thread.ts',
      bundle: './parser-thread.js',
    });
    const resourceLimits = { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB };
    // The main thread's flags, such as --input-type, may be invalid for a worker.
    this.#worker = new Worker(file, { execArgv: [], resourceLimits });
    this.#worker.on('message', (response) => {
      if (this.#isReady) this.#pendingRequests.shift()?.resolve(response);
      this.#isReady = true;
      if (this.#pendingRequests.length === 0) this.#worker.unref();
    });
    this.#worker.on('error', (error: Error) => {
      this.#failure = error;
      for (const { reject } of this.#pendingRequests.splice(0)) reject(error);
    });
    this.#worker.unref();
  }

  /** False during start-up, and permanently after a failure. */
  get isAvailable(): boolean {
    return this.#isReady && !this.#failure;
  }

  get pendingCount(): number {
    return this.#pendingRequests.length;
  }

  send(request: ThreadRequest): void {
    this.#worker.postMessage(request);
  }

  request<Response>(request: ThreadRequest): Promise<Response> {
    if (this.#failure) return Promise.reject(this.#failure);
    const response = Promise.withResolvers<unknown>();
    if (this.#pendingRequests.push(response) === 1) this.#worker.ref();
    this.send(request);
    return response.promise as Promise<Response>;
  }
}

// One thread is shared by the process, because it occupies one core.
let thread: ParserThread | undefined;

/** Starts the thread if there is enough text to parse. */
export function startThreadFor(expectedLength: number): void {
  if (thread || expectedLength <= MIN_EXPECTED_LENGTH) return;
  if (availableParallelism() > 1) thread = new ParserThread();
}

/** The thread, if it is ready for requests. */
export function getAvailableThread(): ParserThread | undefined {
  return thread?.isAvailable ? thread : undefined;
}
