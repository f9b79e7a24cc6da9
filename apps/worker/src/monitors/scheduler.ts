import { MapmillError } from '@mapmill/contracts';
import {
  claimComparisons,
  deleteOldCheckRuns,
  endChecks,
  findDueMonitors,
  isDatabaseOutage,
  recordComparison,
  startDueCheck,
  type Comparison,
} from '@mapmill/store';
import type { WorkerContext } from '../context.ts';
import { runPeriodically } from '../repeat.ts';
import { PollingLoop } from '../polling-loop.ts';
import type { Mapper } from '../runs/mapper.ts';
import { compareRun, createNoResultOutcome } from './compare-run.ts';
import { Verifications, type FinishedVerification } from './verifications.ts';

const STARTS_PER_QUERY = 50;
const COMPARISONS_PER_CLAIM = 20;

export interface SchedulerHooks {
  /** Queues the workspace's due runs. */
  dispatch: (workspaceId: string) => void;
  /** Called when a check has ended, and so may have made a webhook due. */
  onCheckEnded: () => void;
  /** Requests pages within the same limits as the worker's runs. */
  mapper: Pick<Mapper, 'checkUrls'>;
}

/**
 * Starts due checks and compares their runs with the baselines. All state is in Postgres and each
 * step is atomic, so any worker can run any step.
 */
export class MonitorScheduler {
  readonly #context: WorkerContext;
  readonly #hooks: SchedulerHooks;
  readonly #signal: AbortSignal;
  readonly #loop: PollingLoop;
  readonly #verifications: Verifications;

  constructor(context: WorkerContext, hooks: SchedulerHooks, signal: AbortSignal) {
    this.#context = context;
    this.#hooks = hooks;
    this.#signal = signal;
    this.#loop = new PollingLoop(context.settings.sweepMs, signal);
    this.#verifications = new Verifications(context, hooks.mapper, signal, () => this.trigger());
  }

  /** Polls for ended runs immediately. */
  trigger(): void {
    this.#loop.trigger();
  }

  /** Resolves once the worker is stopping. */
  async run(): Promise<void> {
    const { sweepMs, leaseMs } = this.#context.settings;
    await Promise.all([
      runPeriodically(sweepMs, this.#signal, () => this.#startDueChecks().catch(this.#logError)),
      this.#loop.run(() => this.#compareEndedRuns().catch(this.#logError)),
      runPeriodically(leaseMs / 3, this.#signal, () =>
        this.#verifications.renewLeases(leaseMs).catch(this.#logError),
      ),
    ]);
    await this.#verifications.renewLeases(0).catch(this.#logError);
  }

  async #startDueChecks(): Promise<void> {
    const { db, settings, logger } = this.#context;
    let hasStartedAny = true;
    while (hasStartedAny) {
      hasStartedAny = false;
      for (const due of await findDueMonitors(db, STARTS_PER_QUERY)) {
        if (this.#signal.aborted) return;
        const check = await startDueCheck(db, settings, due).catch(this.#logError);
        if (!check) continue;
        hasStartedAny = true;
        logger.info({ ...due, checkId: check.id, errorCode: check.error_code }, 'check started');
        this.#hooks.dispatch(due.workspaceId);
      }
    }
  }

  async #compareEndedRuns(): Promise<void> {
    const { db, settings, logger } = this.#context;
    const verifications = this.#verifications;
    let claimed: Comparison[];
    do {
      // Sequential, because each comparison loads two complete link lists.
      for (const { comparison, result } of verifications.takeFinished()) {
        await this.#compare(comparison, result).catch(this.#logError);
      }
      const limit = verifications.isFull ? 0 : COMPARISONS_PER_CLAIM;
      claimed = await claimComparisons(db, limit, settings.leaseMs, verifications.listBusyIds());
      for (const comparison of claimed) {
        if (!verifications.has(comparison)) await this.#compare(comparison).catch(this.#logError);
      }

      for (const check of await endChecks(db)) {
        logger.info(check, 'check ended');
        this.#hooks.onCheckEnded();
        await deleteOldCheckRuns(db, check.workspaceId, check.monitorId);
      }
    } while (claimed.length === COMPARISONS_PER_CLAIM && !this.#signal.aborted);
  }

  /**
   * After a database outage the comparison is retried when its lease expires. Other errors end it.
   */
  async #compare(
    comparison: Comparison,
    verification?: FinishedVerification['result'],
  ): Promise<void> {
    const { db } = this.#context;
    try {
      if (verification?.status === 'rejected') throw verification.reason;
      const result = await compareRun(db, comparison, verification?.value);
      if ('plan' in result) this.#verifications.start(comparison, result.plan);
      else await recordComparison(db, comparison, result);
    } catch (error) {
      if (isDatabaseOutage(error)) throw error;
      const isExpected = error instanceof MapmillError;
      if (!isExpected) this.#logError(error);
      const outcome = isExpected
        ? createNoResultOutcome(error.code, error.message)
        : createNoResultOutcome(
            'INTERNAL_ERROR',
            'The map could not be compared with the baseline.',
          );
      await recordComparison(db, comparison, outcome);
    }
  }

  readonly #logError = (error: unknown): undefined => {
    // The sweep reports an outage.
    const level = isDatabaseOutage(error) ? 'debug' : 'error';
    this.#context.logger[level]({ err: error }, 'monitor step failed');
  };
}
