import type { MapCallOptions } from '@mapmill/crawler';
import type { Command } from 'commander';
import { sanitizeText } from '../terminal.ts';

export interface StateFlag {
  stateDir?: string;
}

export function addStateFlag(command: Command): Command {
  return command.option(
    '--state-dir <directory>',
    'log the downloads here, so that repeating the command continues where it stopped',
  );
}

export function getStateOptions({
  stateDir,
}: StateFlag): Pick<MapCallOptions, 'stateDirectory' | 'onResume'> {
  return {
    stateDirectory: stateDir,
    onResume({ startedAt, wasFinished }) {
      const run = `the run in ${stateDir}, which started at ${startedAt}`;
      const notice = wasFinished
        ? `Reusing the downloads of ${run} and has finished. Delete the directory to start a new run.`
        : `Continuing ${run}.`;
      process.stderr.write(`${sanitizeText(notice)}\n`);
    },
  };
}
