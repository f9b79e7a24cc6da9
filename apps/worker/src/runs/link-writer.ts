import type { Link } from '@mapmill/contracts';
import { encodeLines, LINKS_PER_CHUNK, type LinkChunk } from '@mapmill/store';
import { FairSemaphore, type Requester } from '@mapmill/concurrency';

const MAX_CHUNK_CHARACTERS = 256 * 1024;
const CHUNKS_IN_FLIGHT = 4;
/** Enough for a map with the default limit. */
const CHUNKS_OF_SMALL_MAP = 2;

/**
 * Splits the links of a worker's runs into chunks, and stores `CHUNKS_IN_FLIGHT` at a time. A run
 * stops reading while its chunk waits, so it buffers at most one chunk, and many large maps cannot
 * saturate the event loop.
 *
 * Permits are shared fairly between workspaces. Within a workspace, small maps have priority and
 * then the oldest, because large maps use less memory in sequence than concurrently.
 */
export class LinkWriter {
  readonly #semaphore = new FairSemaphore({
    perWorkspace: CHUNKS_IN_FLIGHT,
    overall: CHUNKS_IN_FLIGHT,
  });

  /** Stores every full chunk, and returns the last chunk, which is stored with the result. */
  async write(
    batches: AsyncIterable<readonly Link[]>,
    store: (chunk: LinkChunk) => Promise<unknown>,
    { workspaceId, signal }: Requester,
  ): Promise<LinkChunk> {
    const startedAt = performance.now();
    const writes: Promise<unknown>[] = [];
    const failure = new AbortController();
    const stopped = AbortSignal.any([signal, failure.signal]);
    let firstIndex = 0;
    let lines: string[] = [];
    let characters = 0;

    for await (const links of batches) {
      for (const link of links) {
        const line = JSON.stringify(link);
        lines.push(line);
        characters += line.length;
        if (lines.length < LINKS_PER_CHUNK && characters < MAX_CHUNK_CHARACTERS) continue;

        const priority = writes.length < CHUNKS_OF_SMALL_MAP ? 0 : -startedAt;
        const releasePermit = await this.#semaphore.acquire(
          { workspaceId, signal: stopped },
          priority,
        );
        const written = encodeLines(firstIndex, lines).then(store);
        writes.push(written.catch((error: unknown) => failure.abort(error)).finally(releasePermit));
        firstIndex += lines.length;
        lines = [];
        characters = 0;
      }
    }
    await Promise.all(writes);
    failure.signal.throwIfAborted();
    return encodeLines(firstIndex, lines);
  }
}
