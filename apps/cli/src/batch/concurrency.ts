import { performance } from 'node:perf_hooks';
import { getHeapStatistics } from 'node:v8';

const MIN_SITES = 8;
const INITIAL_SITES = 64;
const MAX_SITES = 512;
const SOCKETS_PER_SITE = 3;
/** Increment per finished site while there is capacity. It triples the concurrency per round. */
const GROWTH = 2;
const SAMPLE_MS = 50;
const MAX_CPU_SHARE = 0.95;
const MAX_HEAP_SHARE = 0.15;

/** CPU and heap utilisation, each from 0 to 1. */
export interface Load {
  cpu: number;
  heap: number;
}

/**
 * The number of sites to map concurrently. Small sites are I/O-bound, but a few large ones saturate
 * the CPU and the heap. `value` increases while both are below their thresholds, and decreases
 * while heap usage exceeds `MAX_HEAP_SHARE`.
 */
export class AdaptiveConcurrency {
  value: number;
  readonly #max: number;
  readonly #readLoad: () => Load;

  constructor(maxSockets: number, readLoad = createLoadSampler()) {
    this.#max = Math.max(1, Math.min(MAX_SITES, Math.floor(maxSockets / SOCKETS_PER_SITE)));
    this.#readLoad = readLoad;
    this.value = Math.min(INITIAL_SITES, this.#max);
  }

  /** Call after each site finishes. Returns the new `value`. */
  update(): number {
    const { cpu, heap } = this.#readLoad();
    if (heap > MAX_HEAP_SHARE) {
      if (this.value > MIN_SITES) this.value -= 1;
    } else if (cpu < MAX_CPU_SHARE) {
      this.value = Math.min(this.value + GROWTH, this.#max);
    }
    return this.value;
  }
}

function createLoadSampler(): () => Load {
  let load: Load = { cpu: 0, heap: 0 };
  let last = performance.eventLoopUtilization();
  return () => {
    const now = performance.eventLoopUtilization();
    const { idle, active, utilization } = performance.eventLoopUtilization(now, last);
    if (idle + active >= SAMPLE_MS) {
      const { used_heap_size, external_memory, heap_size_limit } = getHeapStatistics();
      load = { cpu: utilization, heap: (used_heap_size + external_memory) / heap_size_limit };
      last = now;
    }
    return load;
  };
}
