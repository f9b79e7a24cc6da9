import { MapmillError } from '@mapmill/contracts';
import type {
  ChangesPage,
  ChangesQuery,
  CreateMonitorRequest,
  Monitor,
  MonitorCheck,
  MonitorCheckList,
  MonitorLinks,
  MonitorList,
  PageQuery,
  UnconfirmedPages,
  UpdateMonitorRequest,
} from '@mapmill/contracts';
import { iterateListing } from './paging.ts';
import {
  toPathSegment,
  type CallOptions,
  type CreateOptions,
  type Transport,
} from './transport.ts';
import { pollUntilEnded, type WaitOptions } from './waiting.ts';

/** `client.monitors`: sites that are mapped on a schedule, with a feed of what changed. */
export class Monitors {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** Creates a monitor. Its first check is at the next due time, unless you call `check`. */
  create(request: CreateMonitorRequest, options: CreateOptions = {}): Promise<Monitor> {
    return this.#transport.create('/monitors', request, options);
  }

  /** The monitor, with the state of each site. */
  async get(id: string, { signal }: CallOptions = {}): Promise<Monitor> {
    return this.#transport.requestJson({ method: 'GET', path: buildPath(id), signal });
  }

  /** One page of monitors, newest first. */
  list({ signal, ...query }: Partial<PageQuery> & CallOptions = {}): Promise<MonitorList> {
    return this.#transport.requestJson({ method: 'GET', path: '/monitors', query, signal });
  }

  /** Yields each monitor once, newest first. */
  iterate(options: CallOptions = {}): AsyncGenerator<Monitor> {
    return iterateListing(async (page) => (await this.list({ ...options, ...page })).monitors);
  }

  /** Replaces each field that is specified. `{ paused: true }` pauses the monitor. */
  async update(
    id: string,
    body: UpdateMonitorRequest,
    { signal }: CallOptions = {},
  ): Promise<Monitor> {
    return this.#transport.requestJson({ method: 'PATCH', path: buildPath(id), body, signal });
  }

  /** Deletes the monitor, with its checks and its feed. */
  async delete(id: string, { signal }: CallOptions = {}): Promise<{ success: true }> {
    return this.#transport.requestJson({ method: 'DELETE', path: buildPath(id), signal });
  }

  /** Starts a check now. */
  async check(id: string, options: CreateOptions = {}): Promise<MonitorCheck> {
    return this.#transport.create(`${buildPath(id)}/checks`, undefined, options);
  }

  /** One page of the monitor's checks, newest first. */
  async checks(
    id: string,
    { signal, ...query }: Partial<PageQuery> & CallOptions = {},
  ): Promise<MonitorCheckList> {
    return this.#transport.requestJson({
      method: 'GET',
      path: `${buildPath(id)}/checks`,
      query,
      signal,
    });
  }

  /** Waits until the check has ended. */
  waitForCheck(
    id: string,
    checkId: string,
    options: WaitOptions<MonitorCheck> = {},
  ): Promise<MonitorCheck> {
    return pollUntilEnded(
      `Check ${checkId}`,
      () => this.#findCheck(id, checkId, options.signal),
      (check) => check.status !== 'processing',
      options,
    );
  }

  /** One page of the feed, from the cursor `after`. `site` and `check_id` filter it. */
  async changes(
    id: string,
    { signal, ...query }: ChangesQuery & CallOptions = {},
  ): Promise<ChangesPage> {
    return this.#transport.requestJson({
      method: 'GET',
      path: `${buildPath(id)}/changes`,
      query,
      signal,
    });
  }

  /**
   * The feed from the cursor `after` to its current end, in at least one page. Save a page's `next`
   * once you have applied its changes, and pass it as `after` the next time.
   */
  async *changePages(
    id: string,
    { after, ...options }: Omit<ChangesQuery, 'order'> & CallOptions = {},
  ): AsyncGenerator<ChangesPage> {
    let page: ChangesPage;
    do {
      page = await this.changes(id, { ...options, after });
      after = page.next;
      yield page;
    } while (page.has_more);
  }

  /**
   * Downloads the feed as CSV: stream the response's `body`, or call `text()`. The feed can grow, so
   * an interrupted download fails and is not resumed.
   */
  async exportChanges(
    id: string,
    { signal, ...query }: ChangesQuery & CallOptions = {},
  ): Promise<Response> {
    const request = {
      path: `${buildPath(id)}/changes`,
      query: { ...query, format: 'csv' },
      signal,
    };
    return this.#transport.download({ method: 'GET', ...request, mutable: true });
  }

  /** The monitor's baseline, and the feed cursor of the first change that it does not reflect. */
  async links(id: string, { signal }: CallOptions = {}): Promise<MonitorLinks> {
    return this.#transport.requestJson({ method: 'GET', path: `${buildPath(id)}/links`, signal });
  }

  /** The pages in the baseline that may have been removed, each with the reason why it is unknown. */
  async unconfirmed(id: string, { signal }: CallOptions = {}): Promise<UnconfirmedPages> {
    const path = `${buildPath(id)}/unconfirmed`;
    return this.#transport.requestJson({ method: 'GET', path, signal });
  }

  async #findCheck(id: string, checkId: string, signal?: AbortSignal): Promise<MonitorCheck> {
    for (let page = 1; ; page++) {
      const { checks } = await this.checks(id, { page, signal });
      const check = checks.find((listed) => listed.id === checkId);
      if (check) return check;
      if (checks.length === 0) {
        throw new MapmillError('NOT_FOUND', `Monitor ${id} has no check ${checkId}.`);
      }
    }
  }
}

function buildPath(id: string): string {
  return `/monitors/${toPathSegment(id)}`;
}
