import { isCrawl, type MapSummary, type TruncatedBy } from '@mapmill/contracts';
import type { Checkpoint } from '@mapmill/crawler';
import { appendCheckpoint, readCheckpoint, type ClaimedRun, type Database } from '@mapmill/store';
import type { WorkerContext } from '../context.ts';
import { Interruption } from './attempt.ts';
import { retryOnDatabaseOutage } from './database-retry.ts';

/** A continuation has a new deadline and may have higher limits. It cannot correct an error. */
const RESUMABLE_CAUSES = new Set<TruncatedBy | null>([
  'timeout',
  'limit',
  'pages',
  'depth',
  'sitemaps',
]);

interface RunCheckpoint extends Checkpoint {
  /** Whether this attempt has stored a chunk. */
  hasAppended: boolean;
  /** The total duration of this attempt's appends. */
  writeMs: number;
}

/** Whether the run's downloads are logged. A monitor needs the log for its next check. */
export function needsCheckpoint(run: ClaimedRun): boolean {
  return isRestartableCrawl(run) || run.monitorSite !== null;
}

/** The log of the site's previous check, if the run belongs to a monitor. */
export function openPreviousLog(db: Database, { monitorSite }: ClaimedRun, signal: AbortSignal) {
  const runId = monitorSite?.revalidationRunId;
  if (!runId) return undefined;
  return { chunks: readCheckpoint(db, runId, (query) => retryOnDatabaseOutage(query, signal)) };
}

/** Whether a retry with `resume` can continue the run after this result. */
export function isResumable(run: ClaimedRun, summary: MapSummary): boolean {
  return isRestartableCrawl(run) && RESUMABLE_CAUSES.has(summary.truncated_by);
}

/** Whether the run is a crawl whose `timeout` counts the time of all of its attempts. */
export function isRestartableCrawl({ config, hasFixedDeadline }: ClaimedRun): boolean {
  // A config of version 0.1.0 lacks `followLinks`.
  return !hasFixedDeadline && 'followLinks' in config && isCrawl(config);
}

/** The run's checkpoint in Postgres. `append` rejects once the attempt has lost its lease. */
export function openCheckpoint(
  { db, settings }: WorkerContext,
  run: ClaimedRun,
  signal: AbortSignal,
): RunCheckpoint {
  const elapsedMs = isRestartableCrawl(run) ? run.elapsedMs : 0;
  let index = run.checkpointLength;
  let startedAt = performance.now();

  async function* readChunks(): AsyncGenerator<Uint8Array> {
    // An isolated run may have waited for a process since its claim.
    startedAt = performance.now();
    if (run.checkpointLength === 0) return;
    yield* readCheckpoint(db, run.runId, (query) => retryOnDatabaseOutage(query, signal));
  }

  const checkpoint: RunCheckpoint = {
    chunks: readChunks(),
    elapsedMs: run.checkpointLength > 0 ? elapsedMs : undefined,
    hasAppended: false,
    writeMs: 0,
    async append(data) {
      const now = performance.now();
      const usedMs = Math.round(elapsedMs + now - startedAt);
      const chunk = { index: index++, data, elapsedMs: Math.min(usedMs, run.config.timeout) };
      const append = () => appendCheckpoint(db, run, chunk, settings.leaseMs);
      if (!(await retryOnDatabaseOutage(append, signal))) throw new Interruption('revoked');
      checkpoint.writeMs += performance.now() - now;
      checkpoint.hasAppended = true;
    },
  };
  return checkpoint;
}
