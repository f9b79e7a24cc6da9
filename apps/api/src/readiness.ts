import type { HealthProblem, Readiness } from '@mapmill/contracts';
import { isMappingPaused, listLiveWorkers } from '@mapmill/store';
import type { Services } from './services.ts';

/**
 * Reports the conditions that prevent runs from starting. Rejects if the database is unreachable.
 */
export async function readReadiness({ db, queueError }: Services): Promise<Readiness> {
  const [workers, isPaused] = await Promise.all([listLiveWorkers(db), isMappingPaused(db)]);
  const reason = queueError() ?? workers.find((worker) => worker.queueError)?.queueError;

  const problems: HealthProblem[] = [];
  if (reason) {
    const message = `The queue is failing (${reason}), so runs may stay pending. The server's log has the cause.`;
    problems.push({ code: 'QUEUE_FAILING', message });
  }
  if (workers.length === 0) {
    const message = 'No worker is running, so runs stay pending. Start one with "mapmill worker".';
    problems.push({ code: 'NO_WORKERS', message });
  }
  if (isPaused) {
    const message = 'Mapping is paused, so no run is accepted or started until "mapmill resume".';
    problems.push({ code: 'MAPPING_PAUSED', message });
  }
  return {
    success: true,
    status: problems.length > 0 ? 'degraded' : 'ok',
    queue: reason ? 'failing' : 'ok',
    workers: workers.length,
    problems,
  };
}
