import type { Link } from '@mapmill/contracts';
import { Search, type SearchMode } from './search.ts';
import { ScoreBucket } from './score-bucket.ts';

/** Minimum number of buffered links at which pruning is worthwhile. */
const MIN_BUFFERED_TO_PRUNE = 1000;
/** Pruning compares each bucket with only this many of the largest, which keeps its time linear. */
const MAX_COMPARED_BUCKETS = 200;
/** Substring matches, such as "log" in "blog", do not count towards document frequency. */
const MAX_SUBSTRING_SCORE = 20;

export interface RankingOptions {
  limit?: number | undefined;
  search?: Search | undefined;
  /** Among equal scores, preferred links come first if `limit` would exclude one of them. */
  prefersPath?: boolean | undefined;
}

/**
 * Receives each distinct link once, in document order, sorts the links and applies `limit`. Links
 * are streamed through `takeReady` unless a word search or `prefersPath` requires buffering.
 */
export class Ranking {
  /** The number of matching links added, including those beyond `limit`. */
  count = 0;
  #inputCount = 0;
  readonly #limit: number;
  readonly #search: Search | undefined;
  readonly #isStreaming: boolean;
  readonly #buckets = new Map<string, ScoreBucket>();
  #ready: Link[] = [];
  #insertionsUntilPruning: number;

  constructor({ limit = Infinity, search, prefersPath = false }: RankingOptions = {}) {
    this.#limit = limit;
    this.#search = search;
    this.#isStreaming = !prefersPath && !search?.weights.length;
    this.#insertionsUntilPruning = limit + MIN_BUFFERED_TO_PRUNE;
  }

  /** Whether `limit` is exceeded and no further link can change the output. */
  get isSettled(): boolean {
    return this.remainingCount <= 0;
  }

  /** The number of additional matching links after which `isSettled` is true. */
  get remainingCount(): number {
    return this.#isStreaming ? this.#limit + 1 - this.count : Infinity;
  }

  /**
   * Returns false if `link` does not match the search. It still counts towards document frequency.
   */
  add(link: Link, isPreferred = false): boolean {
    this.#inputCount += 1;
    const scores = this.#search?.scoreTerms(link);
    if (this.#search && !scores) return false;
    this.count += 1;
    if (!this.#isStreaming) this.#buffer(link, scores ?? [], isPreferred);
    else if (this.count <= this.#limit) this.#ready.push(link);
    return true;
  }

  /** Returns the links whose position has become final since the previous call. */
  takeReady(): Link[] {
    const ready = this.#ready;
    this.#ready = [];
    return ready;
  }

  /** Returns the buffered links in final order. Call it after the last `add`. */
  takeRest(): Link[] {
    const buckets = [...this.#buckets.values()];
    this.#buckets.clear();
    const weights = this.#computeWeights(buckets);
    // Rounded, so that floating-point summation order cannot break ties.
    const getScore = ({ scores }: ScoreBucket): string =>
      sum(scores.map((score, word) => score * (weights[word] ?? 0))).toPrecision(12);
    const bestFirst = [...Map.groupBy(buckets, getScore)].sort(([a], [b]) => Number(b) - Number(a));

    const links: Link[] = [];
    for (const [, tiedBuckets] of bestFirst) {
      if (links.length === this.#limit) break;
      for (const link of ScoreBucket.merge(tiedBuckets, this.#limit - links.length))
        links.push(link);
    }
    return links;
  }

  #buffer(link: Link, scores: number[], isPreferred: boolean): void {
    const key = String.fromCharCode(...scores);
    let bucket = this.#buckets.get(key);
    if (!bucket) {
      bucket = new ScoreBucket(scores, this.#limit);
      this.#buckets.set(key, bucket);
    }
    if (bucket.add(link, this.count, isPreferred)) this.#insertionsUntilPruning -= 1;
    if (this.#insertionsUntilPruning === 0) this.#prune();
  }

  /** Drops links that are certain to rank below `limit` others. The output is unchanged. */
  #prune(): void {
    const buckets = [...this.#buckets.values()];
    const largestBuckets = buckets
      .toSorted((a, b) => b.count - a.count)
      .slice(0, MAX_COMPARED_BUCKETS);
    for (const bucket of buckets.filter(({ bufferedCount }) => bufferedCount > 0)) {
      const better = largestBuckets.filter((other) => other.isBetterThan(bucket));
      bucket.truncate(this.#limit - sum(better.map(({ count }) => count)));
    }
    this.#insertionsUntilPruning =
      sum(buckets.map(({ bufferedCount }) => bufferedCount)) +
      buckets.length +
      MIN_BUFFERED_TO_PRUNE;
  }

  /** Each term's weight multiplied by its BM25 inverse document frequency. */
  #computeWeights(buckets: ScoreBucket[]): number[] {
    return (this.#search?.weights ?? []).map((weight, word) => {
      const matchingBuckets = buckets.filter(
        ({ scores }) => (scores[word] ?? 0) > MAX_SUBSTRING_SCORE,
      );
      const frequency = sum(matchingBuckets.map(({ count }) => count));
      return weight * Math.log(1 + (this.#inputCount - frequency + 0.5) / (frequency + 0.5));
    });
  }
}

/** Returns the links that match `search`, in descending order of score. */
export function rankLinks(links: Iterable<Link>, search: string, mode?: SearchMode): Link[] {
  const ranking = new Ranking({ search: new Search(search, mode) });
  for (const link of links) ranking.add(link);
  return [...ranking.takeReady(), ...ranking.takeRest()];
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
