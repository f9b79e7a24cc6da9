import type {
  Batch,
  BatchExportFormat,
  BatchList,
  CreateBatchRequest,
  CreatedBatch,
  PageQuery,
  RetriedBatch,
  RetryBatchRequest,
  Run,
} from '@mapmill/contracts';
import { iterateListing } from './paging.ts';
import type { RunFilter, Runs } from './runs.ts';
import {
  toPathSegment,
  type CallOptions,
  type CreateOptions,
  type Transport,
} from './transport.ts';
import { pollUntilEnded, type WaitOptions } from './waiting.ts';

/** `client.batches`: many sites mapped with the same options. */
export class Batches {
  readonly #transport: Transport;
  readonly #runs: Runs;

  constructor(transport: Transport, runs: Runs) {
    this.#transport = transport;
    this.#runs = runs;
  }

  /** Starts a run for each of up to 10,000 URLs. Invalid URLs are listed in `rejected`. */
  create(request: CreateBatchRequest, options: CreateOptions = {}): Promise<CreatedBatch> {
    return this.#transport.create('/batches', request, options);
  }

  /** The batch's counts by status and by outcome. */
  async get(id: string, { signal }: CallOptions = {}): Promise<Batch> {
    return this.#transport.requestJson({ method: 'GET', path: buildPath(id), signal });
  }

  /** One page of batches, newest first. */
  list({ signal, ...query }: Partial<PageQuery> & CallOptions = {}): Promise<BatchList> {
    return this.#transport.requestJson({ method: 'GET', path: '/batches', query, signal });
  }

  /** Yields each batch once, newest first. */
  iterate(options: CallOptions = {}): AsyncGenerator<Batch> {
    return iterateListing(async (page) => (await this.list({ ...options, ...page })).batches);
  }

  /** Waits until none of the batch's runs is pending or processing. */
  wait(id: string, options: WaitOptions<Batch> = {}): Promise<Batch> {
    return pollUntilEnded(
      `Batch ${id}`,
      () => this.get(id, options),
      ({ counts }) => counts.pending + counts.processing === 0,
      options,
    );
  }

  /** Cancels every run of the batch that has not ended. */
  async cancel(id: string, { signal }: CallOptions = {}): Promise<Batch & { success: true }> {
    return this.#transport.requestJson({ method: 'POST', path: `${buildPath(id)}/cancel`, signal });
  }

  /** Retries the sites with these outcomes. Each keeps its result until it has a better one. */
  async retry(
    id: string,
    request: RetryBatchRequest,
    options: CreateOptions = {},
  ): Promise<RetriedBatch> {
    return this.#transport.create(`${buildPath(id)}/retry`, request, options);
  }

  /** Deletes the batch and its runs, after cancelling those that have not ended. */
  async delete(id: string, { signal }: CallOptions = {}): Promise<{ success: true }> {
    return this.#transport.requestJson({ method: 'DELETE', path: buildPath(id), signal });
  }

  /**
   * The links of every completed run as one file, each with its `site`. A batch can change, so an
   * interrupted download fails and is not resumed.
   */
  async export(
    id: string,
    { format, signal }: { format?: BatchExportFormat } & CallOptions = {},
  ): Promise<Response> {
    const request = { path: `${buildPath(id)}/export`, query: { format }, signal };
    return this.#transport.download({ method: 'GET', ...request, mutable: true });
  }

  /** Every run of the batch once, in input order, without links. */
  runs(id: string, filter: Omit<RunFilter, 'batch_id'> & CallOptions = {}): AsyncGenerator<Run> {
    return this.#runs.iterate({ ...filter, batch_id: toPathSegment(id), orderBy: 'input:asc' });
  }
}

function buildPath(id: string): string {
  return `/batches/${toPathSegment(id)}`;
}
