import { shouldYield, yieldToEventLoop } from '@mapmill/concurrency';
import type { Link } from '@mapmill/contracts';
import type { EntryBatch } from '../model/entry-batch.ts';
import type { MapJob } from '../model/map-job.ts';
import type { CheckQueue } from './check-queue.ts';
import type { LinkFilter } from './link-filter.ts';
import type { LinkRanker } from './link-ranker.ts';

/** How many entries are filtered between two reads of the clock. */
const ENTRIES_PER_STEP = 250;
const MAX_BATCH_LINKS = 2000;

/** Turns entries into the map's links: filter, then rank and check in the appropriate order. */
export class Output {
  readonly #group: string;
  readonly #filter: LinkFilter;
  readonly #ranker: LinkRanker;
  readonly #checks: CheckQueue | undefined;
  /** Pages are checked before ranking only if their language or title can affect it. */
  readonly #checksFirst: boolean;

  constructor(
    { group, options }: MapJob,
    filter: LinkFilter,
    ranker: LinkRanker,
    checks?: CheckQueue,
  ) {
    const { language, search, followLinks } = options;
    this.#group = group;
    this.#filter = filter;
    this.#ranker = ranker;
    this.#checks = checks;
    this.#checksFirst =
      checks !== undefined &&
      (language !== undefined || (search !== undefined && followLinks === 'always'));
  }

  /** How many more links could end the map. At 0, no source needs to be read further. */
  get remainingCount(): number {
    return this.#ranker.remainingCount;
  }

  /** Whether the check of a buffered link can still affect the result. */
  get needsChecks(): boolean {
    return this.#checks !== undefined && !(this.#checksFirst && this.remainingCount === 0);
  }

  /** Yields the links that are ready after `batch`, in non-empty arrays. */
  async *add(batch: EntryBatch): AsyncGenerator<Link[], void> {
    const { entries } = batch;
    for (let index = 0; index < entries.length && this.remainingCount > 0;) {
      const links: Link[] = [];
      // No entry beyond the limit is examined, so no count depends on where a batch ends.
      const maxLinks = this.remainingCount;
      while (index < entries.length && links.length < maxLinks) {
        this.#filter.filter(entries[index]!, batch, links);
        if (++index % ENTRIES_PER_STEP > 0) continue;
        while (shouldYield(this.#group)) await yieldToEventLoop(this.#group);
      }
      const ready = this.#checksFirst
        ? links.filter((link) => this.#ranker.acceptsLanguage(link))
        : this.#ranker.add(links);
      if (this.#checks) for (const link of ready) this.#checks.push(link);
      else if (ready.length > 0) yield ready;
    }
    if (this.#checks) yield* this.#drainChecks(this.#checks.drain(false));
  }

  /** Call it after the last `add` of a source. Links that were buffered for ranking can then be checked. */
  async endSources(): Promise<void> {
    if (!this.#checks || this.#checksFirst) return;
    for await (const links of this.#splitIntoBatches(this.#ranker.finish())) {
      for (const link of links) this.#checks.push(link);
    }
  }

  /** Yields the remaining links. Once `cutoff` is aborted, it omits those that are unchecked. */
  async *finish(cutoff: AbortSignal): AsyncGenerator<Link[], void> {
    if (this.#checks) {
      const links = this.#checks.drain(true);
      yield* this.#drainChecks(links.filter((link) => !cutoff.aborted || 'status_code' in link));
    }
    if (!this.#checks || this.#checksFirst) yield* this.#splitIntoBatches(this.#ranker.finish());
  }

  async *#drainChecks(checked: Iterable<Link>): AsyncGenerator<Link[], void> {
    for await (const links of this.#splitIntoBatches(checked)) {
      if (!this.needsChecks) return;
      const ready = this.#checksFirst ? this.#ranker.add(links) : links;
      if (ready.length > 0) yield ready;
    }
  }

  async *#splitIntoBatches(links: Iterable<Link>): AsyncGenerator<Link[], void> {
    const batch: Link[] = [];
    for (const link of links) {
      if (batch.push(link) < MAX_BATCH_LINKS) continue;
      yield batch.splice(0);
      while (shouldYield(this.#group)) await yieldToEventLoop(this.#group);
    }
    if (batch.length > 0) yield batch;
  }
}
