import { isFinal } from '@mapmill/contracts';
import type {
  Audit,
  AuditFormat,
  BulkResult,
  ExportFormat,
  FindingKind,
  Link,
  LinksPage,
  ListRunsQuery,
  MapResult,
  RetryRunRequest,
  Run,
  RunDiff,
  RunIdList,
  RunList,
  RunOutcome,
} from '@mapmill/contracts';
import { RunFailedError } from './errors.ts';
import { iterateListing } from './paging.ts';
import {
  toPathSegment,
  type CallOptions,
  type CreateOptions,
  type Transport,
} from './transport.ts';
import { pollUntilEnded, type WaitOptions } from './waiting.ts';

// Below the idle limits of common reverse proxies.
const LONG_POLL_MS = 25_000;
const PROGRESS_POLL_MS = 1000;
const LINKS_PER_PAGE = 10_000;

export interface GetRunOptions extends CallOptions {
  /** The maximum number of seconds that the server waits for the run to end before responding. */
  wait?: number | undefined;
  /** False omits the links from `result_data`. */
  links?: boolean | undefined;
  /** True includes large per-sitemap data and evidence even if `links` is false. */
  details?: boolean | undefined;
}

/** The filters of a run listing. */
export interface RunFilter extends Omit<ListRunsQuery, 'outcome' | 'orderBy' | 'page' | 'limit'> {
  /** One outcome, or any of several. */
  outcome?: ListRunsQuery['outcome'] | readonly RunOutcome[];
}

export type ListRunsOptions = RunFilter & Pick<ListRunsQuery, 'orderBy' | 'page' | 'limit'>;

/** `client.runs`: maps on the server. */
export class Runs {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** The run's current state. Once it has completed, `result_data` contains the result. */
  async get(id: string, { wait, links, details, signal }: GetRunOptions = {}): Promise<Run> {
    const query = { wait, links, details };
    const longPollMs = (wait ?? 0) * 1000;
    return this.#transport.requestJson({
      method: 'GET',
      path: buildPath(id),
      query,
      longPollMs,
      signal,
    });
  }

  /** One page of runs, by default newest first, without their links. */
  list({ signal, ...query }: ListRunsOptions & CallOptions = {}): Promise<RunList> {
    return this.#transport.requestJson({ method: 'GET', path: '/runs', query, signal });
  }

  /** Yields each matching run once, despite concurrent insertions and deletions. */
  iterate(filter: Omit<ListRunsOptions, 'page' | 'limit'> & CallOptions = {}): AsyncGenerator<Run> {
    return iterateListing(async (page) => (await this.list({ ...filter, ...page })).runs);
  }

  /** The ids and statuses of the newest 10,000 matching runs, for `cancelMany` and `deleteMany`. */
  ids({ signal, ...query }: RunFilter & CallOptions = {}): Promise<RunIdList> {
    return this.#transport.requestJson({ method: 'GET', path: '/runs/ids', query, signal });
  }

  /** Waits until the run has completed, failed or been cancelled. */
  wait(id: string, options: WaitOptions<Run> & Omit<GetRunOptions, 'wait'> = {}): Promise<Run> {
    const { links, details, signal, onProgress } = options;
    const longPollMs = onProgress ? PROGRESS_POLL_MS : LONG_POLL_MS;
    const read = (remainingMs: number): Promise<Run> =>
      this.get(id, {
        wait: Math.ceil(Math.min(longPollMs, remainingMs)) / 1000,
        links,
        details,
        signal,
      });
    return pollUntilEnded(`Run ${id}`, read, (run) => isFinal(run.status), options);
  }

  /** Waits for the run and returns its full result, or throws `RunFailedError`. */
  async result(id: string, options: WaitOptions<Run> = {}): Promise<MapResult> {
    const run = await this.wait(id, { ...options, links: undefined });
    if (run.result_data)
      return { links: [], sitemaps: [], sitemap_details: [], ...run.result_data };
    const message = run.last_error ?? `Run ${id} was ${run.status}.`;
    throw new RunFailedError(id, run.error_code ?? 'INVALID_RUN_STATE', message);
  }

  /** One page of a completed run's links. */
  async links(
    id: string,
    { signal, ...query }: { offset?: number; limit?: number } & CallOptions = {},
  ): Promise<LinksPage> {
    return this.#transport.requestJson({
      method: 'GET',
      path: `${buildPath(id)}/links`,
      query,
      signal,
    });
  }

  /** Yields each link of a completed run, with one page in memory at a time. */
  async *iterateLinks(id: string, { signal }: CallOptions = {}): AsyncGenerator<Link> {
    let offset = 0;
    let page: LinksPage;
    do {
      page = await this.links(id, { offset, limit: LINKS_PER_PAGE, signal });
      yield* page.links;
      offset += LINKS_PER_PAGE;
    } while (offset < page.total);
  }

  /**
   * Downloads a completed run: stream the response's `body`, or call `text()` or `blob()`. An
   * interrupted download is resumed. If it cannot be completed, the stream fails.
   */
  async export(
    id: string,
    { format, signal }: { format?: ExportFormat } & CallOptions = {},
  ): Promise<Response> {
    const path = `${buildPath(id)}/export`;
    return this.#transport.download({ method: 'GET', path, query: { format }, signal });
  }

  /** Compares the run with `against`, by default the previous run with the same URL and options. */
  async diff(
    id: string,
    { against, signal }: { against?: string | undefined } & CallOptions = {},
  ): Promise<RunDiff> {
    const path = `${buildPath(id)}/diff`;
    return this.#transport.requestJson({ method: 'GET', path, query: { against }, signal });
  }

  /** The findings of a run that was made with `followLinks: 'always'` and `checkPages: true`. */
  async audit(id: string, { signal }: CallOptions = {}): Promise<Audit> {
    return this.#transport.requestJson({ method: 'GET', path: `${buildPath(id)}/audit`, signal });
  }

  /** Downloads the findings like `export`. In `json` and `csv`, `kind` selects one finding. */
  async exportAudit(
    id: string,
    { signal, ...query }: { format?: AuditFormat; kind?: FindingKind } & CallOptions = {},
  ): Promise<Response> {
    return this.#transport.download({
      method: 'GET',
      path: `${buildPath(id)}/audit`,
      query,
      signal,
    });
  }

  /**
   * Ends an active run as `completed` and truncated, with the links that it has. Returns the run
   * without its links, normally already ended. `result` waits for it.
   */
  async stop(id: string, { signal }: CallOptions = {}): Promise<Run> {
    return this.#transport.requestJson({ method: 'POST', path: `${buildPath(id)}/stop`, signal });
  }

  /** Cancels a run that has not completed or failed, discards its links, and refunds it. */
  async cancel(id: string, { signal }: CallOptions = {}): Promise<{ success: true }> {
    return this.#transport.requestJson({ method: 'POST', path: `${buildPath(id)}/cancel`, signal });
  }

  /**
   * Starts a new run with the URL and options of one that has ended. `config` changes options. With
   * `resume`, the new run continues a truncated crawl.
   */
  async retry(id: string, options: RetryRunRequest & CreateOptions = {}): Promise<Run> {
    const { config, resume } = options;
    return this.#transport.create(`${buildPath(id)}/retry`, { config, resume }, options);
  }

  /** Deletes a run that has ended, with its links. */
  async delete(id: string, { signal }: CallOptions = {}): Promise<{ success: true }> {
    return this.#transport.requestJson({ method: 'DELETE', path: buildPath(id), signal });
  }

  /** Cancels up to 10,000 runs, skipping those that have ended. */
  cancelMany(ids: readonly string[], { signal }: CallOptions = {}): Promise<BulkResult> {
    return this.#transport.requestJson({
      method: 'POST',
      path: '/runs/cancel',
      body: { ids },
      signal,
    });
  }

  /** Deletes up to 10,000 runs, skipping those that are active. */
  deleteMany(ids: readonly string[], { signal }: CallOptions = {}): Promise<BulkResult> {
    return this.#transport.requestJson({
      method: 'POST',
      path: '/runs/delete',
      body: { ids },
      signal,
    });
  }
}

function buildPath(id: string): string {
  return `/runs/${toPathSegment(id)}`;
}
