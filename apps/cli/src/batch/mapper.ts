import type { LimitFunction } from 'p-limit';
import type { ResolvedMapOptions } from '@mapmill/contracts';
import type { BatchDirectory } from './directory.ts';
import type { Site } from '@mapmill/site-list';
import type { Recorder } from './recorder.ts';
import type { Plan } from './journal.ts';

/** The remaining sites, and the destination of their results. */
export interface Job {
  sites: Site[];
  directory: BatchDirectory;
  recorder: Recorder;
  /** Aborted by SIGINT, and by the first error that is not specific to one site. */
  stop: AbortController;
}

/** Maps a batch's sites: in this process, or on a server. */
export interface Mapper extends Pick<Plan, 'workspace' | 'options'> {
  /** Whether the options fetch pages, which adds page columns to the URLs file. */
  fetchesPages: boolean;
  run(job: Job): Promise<void>;
}

/** Returns `options` without header values, which are secrets and must not be stored. */
export function redactOptions(options: ResolvedMapOptions): Plan['options'] {
  return { ...options, headers: options.headers && Object.keys(options.headers).sort() };
}

/**
 * Runs `action` on `items` concurrently until `stop` aborts. The first error aborts `stop`.
 * Resolves after all started calls have settled.
 */
export async function runConcurrently<Item>(
  items: Item[],
  limit: LimitFunction,
  stop: AbortController,
  action: (item: Item) => Promise<void>,
): Promise<void> {
  await limit.map(items, async (item) => {
    if (!stop.signal.aborted) await action(item).catch((error: unknown) => stop.abort(error));
  });
}
