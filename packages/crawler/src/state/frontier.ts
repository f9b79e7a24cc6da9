import { PackedQueue } from './packed-queue.ts';
import type { QueuedLink } from '../model/queued-link.ts';
import { getUrlPatterns } from '@mapmill/urls';

/** A URL pattern is heavy once it has used this share of `maxPages`. */
const HEAVY = { share: 0.1, minPages: 10 };
const MAX_PACKED_BYTES = 64 * 1024 * 1024;

/** The links that were deferred because their pattern is heavy. */
interface Lane {
  readonly queue: PackedQueue<QueuedLink>;
  dequeuedCount: number;
  /** Dequeued and not yet completed, so they may still add links. */
  pending: number;
}

/**
 * The links that have not been requested yet. They are dequeued breadth first, until half of
 * `maxPages` is used or more links are queued than it allows. From then on, each heavy pattern has
 * a lane of lower priority, and the smallest lane goes first, so that a calendar, facets or a growing path do not starve the rest of the site.
 */
export class Frontier {
  readonly #maxPages: number;
  readonly #maxSize: number;
  readonly #heavyPages: number;
  readonly #queue = new PackedQueue<QueuedLink>();
  readonly #queues = [this.#queue];
  readonly #countsByPattern = new Map<string, number>();
  readonly #lanes = new Map<string, Lane>();
  readonly #pending = new Map<QueuedLink, Lane | undefined>();
  #enqueuedCount = 0;
  #dequeuedCount = 0;
  #usesLanes = false;

  constructor(maxPages: number, maxSize: number) {
    this.#maxPages = maxPages;
    this.#maxSize = maxSize;
    this.#heavyPages = Math.max(HEAVY.minPages, Math.ceil(maxPages * HEAVY.share));
  }

  get size(): number {
    return this.#queues.reduce((size, queue) => size + queue.size, 0);
  }

  /** How many links to fetch have never been dequeued. It excludes those that are only listed. */
  get requestCount(): number {
    return this.#enqueuedCount - this.#dequeuedCount;
  }

  /** Whether a dequeued link has not been completed yet. */
  get hasPendingLinks(): boolean {
    return this.#pending.size > 0;
  }

  get isFull(): boolean {
    return this.#getLoad() >= 1;
  }

  /** Returns false if the frontier is full. Large lanes may use only the first half of it. */
  enqueue(link: QueuedLink): boolean {
    const load = this.#getLoad();
    if (load >= 1) return false;
    if (load >= 0.5 && (this.#findLane(link)?.queue.size ?? 0) >= this.#heavyPages) return false;
    this.#queue.push(link);
    if (link.isFetched) this.#enqueuedCount += 1;
    return true;
  }

  /** The next link to follow. Undefined if there is none, or if it depends on a pending one. */
  dequeue(): QueuedLink | undefined {
    this.#usesLanes ||=
      this.#dequeuedCount * 2 >= this.#maxPages || this.#dequeuedCount + this.size > this.#maxPages;
    for (;;) {
      const from = this.#queue.size > 0 ? undefined : this.#chooseLane();
      const link = (from?.queue ?? this.#queue).shift();
      if (!link) return undefined;
      // A narrower pattern may have become heavy while the link waited in its lane.
      const lane = this.#findLane(link);
      if (lane === from) return this.#markDequeued(link, lane);
      lane?.queue.push(link);
    }
  }

  /** Call it once the outlinks of a dequeued link have been enqueued. */
  complete(link: QueuedLink): void {
    const lane = this.#pending.get(link);
    if (lane) lane.pending -= 1;
    this.#pending.delete(link);
  }

  /** Empties the frontier. */
  *drain(): Generator<QueuedLink> {
    for (const queue of [...this.#queues.slice(1), this.#queue]) {
      yield* queue.drain();
    }
  }

  #getLoad(): number {
    const bytes = this.#queues.reduce((sum, queue) => sum + queue.packedBytes, 0);
    return Math.max(this.size / this.#maxSize, bytes / MAX_PACKED_BYTES);
  }

  /** The lane of the link's narrowest heavy pattern, if it has one. */
  #findLane({ url, isFetched }: QueuedLink): Lane | undefined {
    if (!this.#usesLanes || !isFetched) return undefined;
    const pattern = getUrlPatterns(url).findLast(
      (candidate) => (this.#countsByPattern.get(candidate) ?? 0) >= this.#heavyPages,
    );
    if (pattern === undefined) return undefined;
    let lane = this.#lanes.get(pattern);
    if (!lane) {
      lane = { queue: new PackedQueue(), dequeuedCount: 0, pending: 0 };
      this.#lanes.set(pattern, lane);
      this.#queues.push(lane.queue);
    }
    return lane;
  }

  #chooseLane(): Lane | undefined {
    const lanes = [...this.#lanes.values()];
    const pendingInLanes = lanes.reduce((sum, { pending }) => sum + pending, 0);
    if (this.#pending.size > pendingInLanes) return undefined;
    const getSize = ({ dequeuedCount, queue }: Lane) => dequeuedCount + queue.size;
    const active = lanes
      .filter(({ pending, queue }) => pending + queue.size > 0)
      .sort((a, b) => getSize(a) - getSize(b));
    const [smallest] = active;
    const lane = active.find(({ queue }) => queue.size > 0);
    if (!lane || !smallest) return undefined;
    // A small lane whose pages form a chain must not fall far behind the others.
    return getSize(lane) < getSize(smallest) + this.#heavyPages ? lane : undefined;
  }

  #markDequeued(link: QueuedLink, lane: Lane | undefined): QueuedLink {
    if (!link.isFetched) return link;
    this.#dequeuedCount += 1;
    for (const pattern of getUrlPatterns(link.url)) {
      this.#countsByPattern.set(pattern, (this.#countsByPattern.get(pattern) ?? 0) + 1);
    }
    this.#pending.set(link, lane);
    if (lane) {
      lane.dequeuedCount += 1;
      lane.pending += 1;
    }
    return link;
  }
}
