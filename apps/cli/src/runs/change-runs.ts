import { MapmillError } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import { formatPrintableJson } from '@mapmill/results';
import type { MapmillClient, RunConfigInput, RunOutcome } from '@mapmill/sdk';
import { reportFailure, UsageError } from '../failure.ts';
import { readMapOptions } from '../map/options.ts';
import { writeToStdout } from '../map/stdout.ts';
import { createClient } from './client.ts';
import type { Change, ChangeFlags } from './flags.ts';
import { isJsonOutput } from './run-text.ts';

const PER_RUN_ERROR_CODES = new Set(['RUN_NOT_FOUND', 'INVALID_RUN_STATE', 'INVALID_ATTRIBUTES']);

interface ChangeRequest {
  change: Change;
  /** For a retry: the option overrides, and the outcomes of the batch runs to retry. */
  config: RunConfigInput;
  outcomes: RunOutcome[];
  resume: boolean | undefined;
}

/** The API response for JSON output, and a message for text output. */
interface ChangeReport {
  response: object;
  message: string;
}

/** Applies `change` to each run in `ids`, or to the `--batch`. */
export async function applyToRuns(
  change: Change,
  ids: string[],
  flags: ChangeFlags,
): Promise<void> {
  const { batch, outcome } = flags;
  if (batch ? ids.length > 0 : ids.length === 0) {
    throw new UsageError('Give either the ids of runs or --batch ID.');
  }
  if (outcome && !batch) throw new UsageError('--outcome needs --batch.');

  const client = createClient(flags);
  const request: ChangeRequest = {
    change,
    config: await readMapOptions(flags),
    outcomes: outcome ?? ['failed'],
    resume: flags.resume,
  };
  const reports: ChangeReport[] = [];
  try {
    if (batch) reports.push(await applyToBatch(client, batch, request));
    for await (const report of applyToEachRun(client, ids, request)) reports.push(report);
  } finally {
    const lines = reports.map(({ response, message }) =>
      isJsonOutput(flags) ? formatPrintableJson(response) : message,
    );
    await writeToStdout(lines.map((line) => `${line}\n`));
  }
}

/** A run that cannot be changed is reported, and does not stop the others. */
async function* applyToEachRun(
  client: MapmillClient,
  ids: string[],
  request: ChangeRequest,
): AsyncGenerator<ChangeReport> {
  for (const id of new Set(ids)) {
    try {
      yield await applyToRun(client, id, request);
    } catch (error) {
      if (!(error instanceof MapmillError && PER_RUN_ERROR_CODES.has(error.code))) throw error;
      process.exitCode = reportFailure(error);
    }
  }
}

async function applyToRun(
  { runs }: MapmillClient,
  id: string,
  { change, config, resume }: ChangeRequest,
): Promise<ChangeReport> {
  if (change === 'stop') {
    const run = await runs.stop(id);
    const total = run.result_data?.total;
    const message =
      total === undefined ? `Stopping ${id}.` : `Stopped ${id}, with ${formatCount(total, 'URL')}.`;
    return { response: run, message };
  }
  if (change === 'retry') {
    const run = await runs.retry(id, { config, resume });
    const relation = resume ? 'which continues' : 'a retry of';
    return { response: run, message: `Started ${run.id}, ${relation} ${id}.` };
  }
  return {
    response: { id, ...(await runs[change](id)) },
    message: `${getPastTense(change)} ${id}.`,
  };
}

async function applyToBatch(
  { batches }: MapmillClient,
  id: string,
  { change, config, outcomes }: ChangeRequest,
): Promise<ChangeReport> {
  if (change === 'retry') {
    const batch = await batches.retry(id, { outcomes, config });
    const message = `Started ${formatCount(batch.run_ids.length, 'retry', 'retries')} in batch ${id}.`;
    return { response: batch, message };
  }
  if (change === 'stop') throw new UsageError('stop takes the ids of runs, not --batch.');
  const response = { id, ...(await batches[change](id)) };
  return { response, message: `${getPastTense(change)} batch ${id}.` };
}

function getPastTense(change: 'cancel' | 'delete'): string {
  return change === 'cancel' ? 'Cancelled' : 'Deleted';
}
