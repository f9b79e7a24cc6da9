import {
  getVerificationOptions,
  verifyPages,
  type Verdicts,
  type VerificationPlan,
} from '@mapmill/results';
import { findRunRequest, renewComparisons, type Comparison } from '@mapmill/store';
import type { WorkerContext } from '../context.ts';
import type { Mapper } from '../runs/mapper.ts';

/** No more sites are claimed while this many are being verified, so slow sites delay only their own. */
const MAX_SITES = { monitor: 32, workspace: 64, worker: 256 };

/** A comparison whose requests have finished, or have thrown `error`. */
export interface FinishedVerification {
  comparison: Comparison;
  result: PromiseSettledResult<Verdicts>;
}

/**
 * Requests the absent pages of sites in the background, without a transaction or their baselines in
 * memory. Nothing is stored, so another worker repeats the requests after a lease expires.
 */
export class Verifications {
  readonly #context: WorkerContext;
  readonly #mapper: Pick<Mapper, 'checkUrls'>;
  readonly #signal: AbortSignal;
  readonly #onFinished: () => void;
  /** The comparisons that have started and have not been passed on by `takeFinished`, by run ID. */
  readonly #active = new Map<string, Comparison>();
  readonly #finished: FinishedVerification[] = [];

  constructor(
    context: WorkerContext,
    mapper: Pick<Mapper, 'checkUrls'>,
    signal: AbortSignal,
    onFinished: () => void,
  ) {
    this.#context = context;
    this.#mapper = mapper;
    this.#signal = signal;
    this.#onFinished = onFinished;
  }

  get isFull(): boolean {
    return this.#active.size >= MAX_SITES.worker;
  }

  has({ runId }: Comparison): boolean {
    return this.#active.has(runId);
  }

  /** The IDs of the monitors and workspaces that are at their limit. */
  listBusyIds(): string[] {
    const listIds = (field: 'monitorId' | 'workspaceId', limit: number): string[] =>
      [...Map.groupBy(this.#active.values(), (comparison) => comparison[field])].flatMap(
        ([id, { length }]) => (length >= limit ? id : []),
      );
    return [
      ...listIds('monitorId', MAX_SITES.monitor),
      ...listIds('workspaceId', MAX_SITES.workspace),
    ];
  }

  start(comparison: Comparison, plan: VerificationPlan): void {
    this.#active.set(comparison.runId, comparison);
    void Promise.allSettled([this.#verify(comparison, plan)]).then(([result]) => {
      if (this.#signal.aborted) return;
      this.#finished.push({ comparison, result });
      this.#onFinished();
    });
  }

  /** Yields the verifications that had finished at the call. Each keeps its lease until the next. */
  *takeFinished(): Generator<FinishedVerification> {
    for (const finished of this.#finished.splice(0)) {
      yield finished;
      this.#active.delete(finished.comparison.runId);
    }
  }

  /** A `leaseMs` of 0 releases the leases. */
  async renewLeases(leaseMs: number): Promise<void> {
    if (this.#active.size > 0)
      await renewComparisons(this.#context.db, [...this.#active.values()], leaseMs);
  }

  async #verify({ runId }: Comparison, plan: VerificationPlan): Promise<Verdicts> {
    const run = await findRunRequest(this.#context.db, runId);
    if (!run) return new Map();
    const options = { ...getVerificationOptions(run.config, run.seed), signal: this.#signal };
    return verifyPages(plan, (urls) => this.#mapper.checkUrls(run, urls, options));
  }
}
