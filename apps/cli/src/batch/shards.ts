import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { crc32 } from 'node:zlib';
import type { ResolvedMapOptions } from '@mapmill/contracts';
import { resolveBundledFile } from '@mapmill/contracts/settings';
import { getMaxOpenSockets } from '@mapmill/http';
import type { Site } from '@mapmill/site-list';
import type { BatchFlags } from './flags.ts';
import type { Outcome } from './journal.ts';
import type { Job } from './mapper.ts';

const MAX_SHARDS = 4;
/** With fewer sites, a thread's start-up and JIT warm-up cost more than it saves. */
const MIN_SITES_PER_SHARD = 300;
/** Each thread counts only its own sockets, so the limit on open files must be out of reach. */
const MIN_SOCKETS_PER_SHARD = 4096;

/** The `workerData` of a shard's thread. */
export interface Shard {
  flags: BatchFlags;
  options: ResolvedMapOptions;
  sites: Site[];
  shardCount: number;
}

/** Divides `sites` between threads. The sites of one host stay together, and share its limiter. */
export function splitIntoShards(sites: Site[], cores = availableParallelism()): Site[][] {
  const limits = [sites.length / MIN_SITES_PER_SHARD, getMaxOpenSockets() / MIN_SOCKETS_PER_SHARD];
  const count = Math.floor(Math.min(MAX_SHARDS, cores, ...limits));
  if (count < 2) return [sites];
  return [...Map.groupBy(sites, ({ key }) => crc32(key.replace(/[/?#].*/s, '')) % count).values()];
}

/** Maps a shard in a worker thread, which writes the results and reports each outcome here. */
export async function runShardThread(shard: Shard, { recorder, stop }: Job): Promise<void> {
  const file = resolveBundledFile(import.meta.url, {
    source: './shard-thread.ts',
    bundle: './shard-thread.js',
  });
  const worker = new Worker(file, { workerData: shard, execArgv: [] });
  const stopWorker = (): void => worker.postMessage('stop');
  worker.on('message', (outcome: Outcome) => recorder.onOutcome(outcome));
  stop.signal.addEventListener('abort', stopWorker);
  await once(worker, 'exit').catch((error: unknown) => stop.abort(error));
  stop.signal.removeEventListener('abort', stopWorker);
}
