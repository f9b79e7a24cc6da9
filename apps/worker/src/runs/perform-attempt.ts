import { addAbortListener } from 'node:events';
import { MAP_ERROR_CODES, MapmillError, type MapErrorCode } from '@mapmill/contracts';
import type { Checkpoint } from '@mapmill/crawler';
import { appendChunk, discardChunks, failRun, releaseRun, type ClaimedRun } from '@mapmill/store';
import type { WorkerContext } from '../context.ts';
import { Interruption, type ActiveAttempt, type Outcome } from './attempt.ts';
import { retryOnDatabaseOutage } from './database-retry.ts';
import type { LinkWriter } from './link-writer.ts';
import type { Mapper } from './mapper.ts';
import type { ResultWriter } from './result-writer.ts';
import {
  isRestartableCrawl,
  isResumable,
  needsCheckpoint,
  openCheckpoint,
  openPreviousLog,
} from './run-checkpoint.ts';

/** The dependencies that a worker's attempts share. */
export interface AttemptContext extends WorkerContext {
  mapper: Mapper;
  linkWriter: LinkWriter;
  resultWriter: ResultWriter;
}

interface AttemptResult {
  outcome: Outcome;
  errorCode?: MapErrorCode;
  checkpointMs?: number | undefined;
}

/** Maps a claimed run, and records its outcome. */
export async function performAttempt(
  context: AttemptContext,
  run: ClaimedRun,
  attempt: ActiveAttempt,
): Promise<AttemptResult> {
  const { db, logger } = context;
  const { signal } = attempt.controller;
  const checkpoint = needsCheckpoint(run) ? openCheckpoint(context, run, signal) : undefined;
  try {
    await mapAndStore(context, run, attempt, checkpoint);
    return { outcome: 'completed', checkpointMs: checkpoint && Math.round(checkpoint.writeMs) };
  } catch (thrown) {
    let error: unknown = signal.aborted ? signal.reason : thrown;
    // The child process of an isolated run crashed, but the next one starts further on.
    if (error instanceof MapmillError && error.code === 'WORKER_LOST' && checkpoint?.hasAppended) {
      error = new Interruption('released');
    }
    if (error instanceof Interruption) {
      if (error.outcome === 'released')
        await retryOnDatabaseOutage(() => releaseRun(db, run), signal);
      await discardChunks(db, run);
      return { outcome: error.outcome };
    }

    const { code, message } = toRunFailure(error);
    if (code === 'INTERNAL_ERROR') logger.error({ runId: run.runId, err: error }, 'map crashed');
    const isRecorded = await retryOnDatabaseOutage(() => failRun(db, run, code, message), signal);
    return isRecorded ? { outcome: 'failed', errorCode: code } : { outcome: 'revoked' };
  }
}

async function mapAndStore(
  { db, settings, mapper, linkWriter, resultWriter }: AttemptContext,
  run: ClaimedRun,
  attempt: ActiveAttempt,
  checkpoint: Checkpoint | undefined,
): Promise<void> {
  const { signal } = attempt.controller;
  let hadOutage = false;
  async function write(fencedWrite: () => Promise<boolean>): Promise<void> {
    const hasLease = await retryOnDatabaseOutage(fencedWrite, signal, () => (hadOutage = true));
    if (!hasLease) throw new Interruption('revoked');
  }

  let { progress } = attempt;
  const previousPageCount = run.progress?.pages_read ?? 0;
  attempt.progress = run.progress ?? progress;
  const stream = mapper.streamLinks(run, {
    signal,
    checkpoint,
    revalidate: openPreviousLog(db, run, signal),
    onProgress(current) {
      progress = current;
      // The reported progress does not return to 0 while the checkpoint is replayed.
      if ((current.pages_read ?? 0) >= previousPageCount) attempt.progress = current;
    },
  });
  using _stopListener = addAbortListener(attempt.stopController.signal, () => stream.stop());
  const lastChunk = await linkWriter.write(
    stream.batches(),
    (chunk) => write(() => appendChunk(db, run, chunk, settings.leaseMs)),
    { workspaceId: run.workspaceId, signal },
  );

  const { summary } = stream;
  // The outage consumed the `timeout`, so the run is released and restarts with a new deadline.
  const canRestart = !isRestartableCrawl(run) && !attempt.stopController.signal.aborted;
  if (hadOutage && canRestart && summary.truncated_by === 'timeout') {
    throw new Interruption('released');
  }
  const completion = {
    attempt: run,
    summary,
    progress,
    isResumable: isResumable(run, summary),
    lastChunk,
  };
  await write(() => resultWriter.write(completion));
}

// The message of an unexpected error may contain a proxy password or a file path.
function toRunFailure(error: unknown): { code: MapErrorCode; message: string } {
  if (error instanceof MapmillError) {
    const code = MAP_ERROR_CODES.find((known) => known === error.code);
    if (code) return { code, message: error.message };
  }
  return {
    code: 'INTERNAL_ERROR',
    message: "The map failed with an unexpected error. Search the worker's log for this run's ID.",
  };
}
