import { AddressGuard, postGuarded } from '@mapmill/http';
import {
  scheduleBatchWebhooks,
  claimDeliveries,
  readWebhookEvent,
  recordDelivery,
  type Delivery,
} from '@mapmill/store';
import type { WorkerContext } from '../context.ts';
import { PollingLoop } from '../polling-loop.ts';
import { getDeliveryOutcome, type ReceiverResponse } from './outcome.ts';
import { buildWebhookRequest } from './request.ts';

const MAX_IN_FLIGHT = 128;
// Limits a workspace's deliveries, so that its slow receiver does not delay other workspaces.
const WORKSPACE_SHARE = 16;

/** Delivers due webhooks. All state is in Postgres, so any worker can make any attempt. */
export class WebhookSender {
  readonly #context: WorkerContext;
  readonly #signal: AbortSignal;
  readonly #guard: AddressGuard;
  readonly #inFlight = new Map<Delivery, Promise<void>>();
  readonly #loop: PollingLoop;

  constructor(context: WorkerContext, signal: AbortSignal) {
    this.#context = context;
    this.#signal = signal;
    this.#guard = new AddressGuard({ allowNetworks: context.settings.allowNetworks });
    this.#loop = new PollingLoop(context.settings.sweepMs, signal);
  }

  /** Polls for due webhooks immediately. */
  trigger(): void {
    this.#loop.trigger();
  }

  /** Resolves once the worker is stopping and the last outcome is recorded. */
  async run(): Promise<void> {
    const { logger } = this.#context;
    await this.#loop.run(() =>
      // The sweep reports an outage.
      this.#startDue().catch((error: unknown) =>
        logger.debug({ err: error }, 'webhook poll failed'),
      ),
    );
    await Promise.all(this.#inFlight.values());
  }

  async #startDue(): Promise<void> {
    const { db, settings, logger } = this.#context;
    await scheduleBatchWebhooks(db);
    while (this.#inFlight.size < MAX_IN_FLIGHT && !this.#signal.aborted) {
      const byWorkspace = Map.groupBy(this.#inFlight.keys(), (delivery) => delivery.workspaceId);
      const saturated = [...byWorkspace].filter(([, { length }]) => length >= WORKSPACE_SHARE);
      const deliveries = await claimDeliveries(db, {
        limit: WORKSPACE_SHARE,
        leaseMs: settings.webhookTimeoutMs + settings.leaseMs,
        exceptWorkspaceIds: saturated.map(([workspaceId]) => workspaceId),
      });
      for (const delivery of deliveries) {
        const task = this.#deliver(delivery).catch((error: unknown) => {
          logger.error({ webhookId: delivery.id, err: error }, 'webhook attempt not recorded');
        });
        this.#inFlight.set(delivery, task);
        void task.then(() => {
          this.#inFlight.delete(delivery);
          this.trigger();
        });
      }
      if (deliveries.length < WORKSPACE_SHARE) return;
    }
  }

  async #deliver(delivery: Delivery): Promise<void> {
    const { db, settings, logger, metrics } = this.#context;
    const event = await readWebhookEvent(db, delivery);
    if (!event) return;

    const response = await this.#post(delivery, JSON.stringify(event)).catch(
      (error: Error) => error,
    );
    const { id: webhookId, runId, batchId, checkId, attempts } = delivery;
    const outcome = getDeliveryOutcome(response, attempts, settings);
    await recordDelivery(db, delivery, outcome);
    metrics.deliveries.inc({ status: outcome.status });
    // The URL is not logged, because it often contains a token.
    logger.info({ webhookId, runId, batchId, checkId, attempts, ...outcome }, 'webhook attempted');
  }

  async #post(delivery: Delivery, body: string): Promise<ReceiverResponse> {
    const { url, headers } = buildWebhookRequest(delivery, body, new Date());
    const timeoutMs = this.#context.settings.webhookTimeoutMs;
    return postGuarded(url, { guard: this.#guard, headers, body, timeoutMs });
  }
}
