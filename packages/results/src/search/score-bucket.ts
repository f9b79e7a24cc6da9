import type { Link } from '@mapmill/contracts';

/** Links with their indexes in document order. Parallel arrays use less memory than objects. */
interface IndexedLinks {
  links: Link[];
  indexes: number[];
}

/** The links that have identical term scores, and therefore the same final score. */
export class ScoreBucket {
  readonly scores: number[];
  /** The number of links added, including those beyond the capacity. */
  count = 0;
  #capacity: number;
  readonly #preferred: IndexedLinks = { links: [], indexes: [] };
  readonly #others: IndexedLinks = { links: [], indexes: [] };
  #lastPreferredIndex = -1;

  constructor(scores: number[], capacity: number) {
    this.scores = scores;
    this.#capacity = capacity;
  }

  get bufferedCount(): number {
    return this.#preferred.links.length + this.#others.links.length;
  }

  /** Returns whether the link was buffered. */
  add(link: Link, linkIndex: number, isPreferred: boolean): boolean {
    this.count += 1;
    if (isPreferred) this.#lastPreferredIndex = linkIndex;
    const { links, indexes } = isPreferred ? this.#preferred : this.#others;
    if (links.length >= this.#capacity) return false;
    links.push(link);
    indexes.push(linkIndex);
    return true;
  }

  /** Whether this bucket outranks `other` for any term weights. */
  isBetterThan(other: ScoreBucket): boolean {
    return this !== other && other.scores.every((score, word) => score <= (this.scores[word] ?? 0));
  }

  /** Drops the links that cannot be among the first `capacity`. */
  truncate(capacity: number): void {
    this.#capacity = Math.max(0, Math.min(capacity, this.#capacity));
    for (const { links, indexes } of [this.#preferred, this.#others]) {
      links.splice(this.#capacity);
      indexes.splice(this.#capacity);
    }
  }

  /**
   * Returns the first `capacity` links of equally scored buckets, in document order. If that would
   * exclude a preferred link, the preferred links come first.
   */
  static merge(buckets: ScoreBucket[], capacity: number): Link[] {
    const preferred = buckets.map((bucket) => bucket.#preferred);
    const others = buckets.map((bucket) => bucket.#others);
    const { links, indexes } = mergeByIndex([...preferred, ...others]);
    const lastIndex = indexes[Math.min(capacity, indexes.length) - 1] ?? -1;
    if (buckets.every((bucket) => bucket.#lastPreferredIndex <= lastIndex))
      return links.slice(0, capacity);
    return [...mergeByIndex(preferred).links, ...mergeByIndex(others).links].slice(0, capacity);
  }
}

function mergeByIndex(lists: IndexedLinks[]): IndexedLinks {
  const filled = lists.filter(({ links }) => links.length > 0);
  if (filled.length <= 1) return filled[0] ?? { links: [], indexes: [] };
  const pairs = filled
    .flatMap(({ links, indexes }) =>
      links.map((link, index) => ({ link, linkIndex: indexes[index] ?? 0 })),
    )
    .sort((a, b) => a.linkIndex - b.linkIndex);
  return { links: pairs.map(({ link }) => link), indexes: pairs.map(({ linkIndex }) => linkIndex) };
}
