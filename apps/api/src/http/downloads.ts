import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { constants, createGunzip, createGzip } from 'node:zlib';
import { FairSemaphore, type Requester } from '@mapmill/concurrency';
import type { Response } from 'express';
import { serializeJsonChunks, type Chunks } from './json-stream.ts';
import type { RequestContext } from './route.ts';

const BUFFERED_BYTES = 64 * 1024;
const STALL_TIMEOUT_MS = 120_000;
const DISCONNECT_CODES = new Set<unknown>([
  'ERR_STREAM_PREMATURE_CLOSE',
  'ERR_STREAM_UNABLE_TO_PIPE',
]);

export const JSON_TYPE = 'application/json; charset=utf-8';

/**
 * Streams responses whose size depends on the site, and shares memory and CPU time fairly between
 * workspaces.
 */
export class Downloads {
  readonly #downloadPermits = new FairSemaphore({ perWorkspace: 64 });
  readonly #readPermits = new FairSemaphore({ perWorkspace: 2 });
  readonly #memoryPermits = new FairSemaphore({ perWorkspace: 1, overall: 3 });

  /** Sends `body` as JSON, without buffering any `StreamedArray` completely. */
  sendJson(context: RequestContext, body: object): Promise<void> {
    return this.send(context, JSON_TYPE, serializeJsonChunks(body));
  }

  /** Sends `chunks` with backpressure, and stops reading them when the client disconnects. */
  send(context: RequestContext, type: string, chunks: Chunks): Promise<void> {
    const requester = toRequester(context);
    return this.#downloadPermits.run(requester, () =>
      sendChunks(context.response, type, this.#readWithPermits(requester, chunks)),
    );
  }

  /** Runs memory-intensive work, such as a diff, under a concurrency limit. */
  runMemoryIntensive<Result>(
    context: RequestContext,
    work: () => Promise<Result>,
  ): Promise<Result> {
    return this.#memoryPermits.run(toRequester(context), work);
  }

  /**
   * Produces part of a response under `runMemoryIntensive`. The part is buffered compressed, which
   * limits the memory that a slow client occupies.
   */
  async prepare(context: RequestContext, produce: () => Promise<Chunks>): Promise<Chunks> {
    const compressed = await this.runMemoryIntensive(context, async () => {
      const gzip = createGzip({ level: constants.Z_BEST_SPEED });
      const source = Readable.from(await produce(), {
        signal: context.getAbortSignal(),
        highWaterMark: 1,
      });
      const [bytes] = await Promise.all([buffer(gzip), pipeline(source, gzip)]);
      return bytes;
    });
    return createGunzip({ chunkSize: 4 * BUFFERED_BYTES }).end(compressed);
  }

  async *#readWithPermits(requester: Requester, chunks: Chunks): AsyncGenerator<Buffer | string> {
    const source = (async function* () {
      yield* chunks;
    })();
    try {
      for (;;) {
        const { done, value } = await this.#readPermits.run(requester, () => source.next());
        if (done) return;
        yield value;
      }
    } finally {
      await source.return();
    }
  }
}

function toRequester(context: RequestContext): Requester {
  return { workspaceId: context.caller.workspaceId, signal: context.getAbortSignal() };
}

// Buffers the first `BUFFERED_BYTES`, so that a small response takes one write and an early failure
// can still produce an error response.
async function sendChunks(
  response: Response,
  type: string,
  chunks: AsyncGenerator<Buffer | string>,
): Promise<void> {
  const buffered: Buffer[] = [];
  let bufferedBytes = 0;
  while (bufferedBytes < BUFFERED_BYTES) {
    const next = await chunks.next();
    if (next.done) return void response.type(type).send(Buffer.concat(buffered));
    const chunk = typeof next.value === 'string' ? Buffer.from(next.value) : next.value;
    buffered.push(chunk);
    bufferedBytes += chunk.length;
  }

  response.type(type).setTimeout(STALL_TIMEOUT_MS, () => response.destroy());
  for (const chunk of buffered.splice(0)) response.write(chunk);
  await pipeline(chunks, response).catch((error: unknown) => {
    const isDisconnect =
      error instanceof Error && 'code' in error && DISCONNECT_CODES.has(error.code);
    if (!isDisconnect) throw error;
  });
}
