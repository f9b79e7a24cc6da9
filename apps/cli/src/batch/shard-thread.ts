// The entry point of a thread that maps one shard of a batch.
import { setMaxListeners } from 'node:events';
import { parentPort, workerData } from 'node:worker_threads';
import { BatchDirectory } from './directory.ts';
import { mapSites } from './map-sites.ts';
import { Recorder } from './recorder.ts';
import type { Shard } from './shards.ts';

const STOPPED = new Error('The batch was stopped.');

const shard = workerData as Shard;
const directory = new BatchDirectory(shard.flags.out);
const recorder = new Recorder(directory, (outcome) => parentPort?.postMessage(outcome));
const stop = new AbortController();
setMaxListeners(0, stop.signal);
parentPort?.once('message', () => stop.abort(STOPPED));
await mapSites(shard, { sites: shard.sites, directory, recorder, stop });
if (stop.signal.aborted && stop.signal.reason !== STOPPED) throw stop.signal.reason;
// In a worker, this ends only the thread, and runs its `exit` listeners.
process.exit();
