import { createValidationError } from '@mapmill/contracts';
import type { Network } from './download/downloader.ts';
import type { DownloadLog } from './download/log/download-log.ts';
import type { LogOptions } from './download/log/log-options.ts';
import type { RunIdentity, StateDirectory } from './download/log/state-directory.ts';
import type { RunControl, RunTask } from './map-run.ts';
import type { MapJob } from './model/map-job.ts';

export interface LoggedRun {
  /** The job whose options determine what a download returns. */
  job: MapJob;
  network: Network;
  identity: RunIdentity;
}

/** Separates the `LogOptions` of a call from its other options. */
export function splitLogOptions<Options extends LogOptions>(
  options: Options,
): [LogOptions, Omit<Options, keyof LogOptions>] {
  const { checkpoint, revalidate, stateDirectory, onResume, ...rest } = options;
  if (
    stateDirectory !== undefined &&
    (checkpoint || typeof stateDirectory !== 'string' || !stateDirectory)
  ) {
    const message = checkpoint ? 'cannot be combined with checkpoint' : 'must be a path';
    throw createValidationError([{ field: 'stateDirectory', message }]);
  }
  return [{ checkpoint, revalidate, stateDirectory, onResume }, rest];
}

/** Puts a `DownloadLog` in front of the network that `task` downloads from, if `options` ask for one. */
export function addDownloadLog<Item, Summary, Progress>(
  task: RunTask<Item, Summary, Progress>,
  { job, network, identity }: LoggedRun,
  { checkpoint, revalidate, stateDirectory, onResume }: LogOptions,
): RunTask<Item, Summary, Progress> {
  if (!checkpoint && !revalidate && !stateDirectory) return task;
  let state: StateDirectory | undefined;
  let opening: Promise<DownloadLog> | undefined;
  let isFinished = false;

  async function openLog({ abort }: RunControl): Promise<DownloadLog> {
    const { DownloadLog } = await import('./download/log/download-log.ts');
    if (stateDirectory) {
      const { openStateDirectory } = await import('./download/log/state-directory.ts');
      state = await openStateDirectory(stateDirectory, identity);
    }
    const options = { checkpoint: state?.checkpoint ?? checkpoint, revalidate };
    return new DownloadLog(job, options, network.clock, abort);
  }

  async function* runTask(batches: AsyncGenerator<Item[], void>, control: RunControl) {
    network.log = await (opening = openLog(control));
    if (state?.resumed) onResume?.(state.resumed);
    await network.log.load(control.cutoff);
    yield* batches;
    isFinished = true;
  }

  return {
    timeout: task.timeout,
    elapsedMs: checkpoint?.elapsedMs,
    defersStop: () =>
      checkpoint?.elapsedMs !== undefined && (network.log?.resumed.isReplaying ?? true),
    start: (control) => runTask(task.start(control), control),
    getProgress: () => task.getProgress(),
    finish: (total, stopIssue) => task.finish(total, stopIssue),
    async close(stopIssue) {
      const log = await opening?.catch(() => undefined);
      await using directory = state;
      await log?.writer?.close();
      if (isFinished && !stopIssue) await directory?.markFinished();
    },
  };
}
