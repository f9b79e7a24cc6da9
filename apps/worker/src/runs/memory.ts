import { getHeapStatistics, setFlagsFromString } from 'node:v8';

/** Memory is low when usage exceeds this multiple of MAPMILL_WORKER_BUFFER_MIB. */
const MEMORY_PER_BUDGET = 4;

/** By default V8 lets garbage grow a large heap to four times what is in use. */
export function limitHeapGrowth(): void {
  setFlagsFromString('--heap-growing-percent=40');
}

export function isMemoryLow(bufferMib: number): boolean {
  const { used_heap_size: heap, external_memory: buffers } = getHeapStatistics();
  return heap + buffers > MEMORY_PER_BUDGET * bufferMib * 2 ** 20;
}
