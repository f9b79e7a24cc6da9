import { setTimeout as sleep } from 'node:timers/promises';

const MAX_BATCH_SIZE = 64;
/** Under load, requests accumulate for this long between statements. */
const LINGER_MS = 15;

/** Runs one statement for `requests`, and returns their results in the same order. */
type ExecuteBatch<Request, Result> = (
  workspaceId: string,
  requests: Request[],
) => Promise<Result[]>;

type Entry<Request, Result> = PromiseWithResolvers<Result> & { request: Request };

/**
 * Runs one statement at a time for each workspace. Requests that arrive during a statement share
 * the next one, so batching adds no delay when the database is idle.
 */
export class StatementBatcher<Request, Result> {
  readonly #executeBatch: ExecuteBatch<Request, Result>;
  readonly #queuesByWorkspace = new Map<string, Entry<Request, Result>[]>();

  constructor(executeBatch: ExecuteBatch<Request, Result>) {
    this.#executeBatch = executeBatch;
  }

  submit(workspaceId: string, request: Request): Promise<Result> {
    const entry = { request, ...Promise.withResolvers<Result>() };
    const queue = this.#queuesByWorkspace.get(workspaceId);
    if (queue) queue.push(entry);
    else void this.#drainQueue(workspaceId, [entry]);
    return entry.promise;
  }

  async #drainQueue(workspaceId: string, queue: Entry<Request, Result>[]): Promise<void> {
    this.#queuesByWorkspace.set(workspaceId, queue);
    while (queue.length > 0) {
      const batch = queue.splice(0, MAX_BATCH_SIZE);
      try {
        const requests = batch.map(({ request }) => request);
        const results = await this.#executeBatch(workspaceId, requests);
        for (const [index, result] of results.entries()) batch[index]?.resolve(result);
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
      if (queue.length > 0 && queue.length < MAX_BATCH_SIZE) await sleep(LINGER_MS);
    }
    this.#queuesByWorkspace.delete(workspaceId);
  }
}
