import { setTimeout as sleep } from 'node:timers/promises';
import { buildConnectionConfig, PostgresClient } from './client.ts';
import { HOST_PAUSED_CHANNEL, type HostPause } from './host-limits.ts';

/** The payload is the ID of a run that reached a final status. */
export const RUN_ENDED_CHANNEL = 'mapmill_run_ended';

/** The payload is the ID of a processing run whose `stop_requested` was set. */
export const RUN_STOPPED_CHANNEL = 'mapmill_run_stopped';

const RECONNECT_DELAY_MS = 500;

export interface RunEndedHandlers {
  onRunEnded: (runId: string) => void;
  onStopRequested?: (runId: string) => void;
  onHostPaused?: (pause: HostPause) => void;
  /** Called after each connect. Notifications may have been missed, so reread the rows. */
  onConnected: () => void;
  /** The ping interval. A connection that does not respond within it is replaced. */
  pingIntervalMs: number;
}

/** Maintains one LISTEN connection, with reconnects, until the returned function is called. */
export function listenForEndedRuns(
  connectionString: string,
  handlers: RunEndedHandlers,
): () => Promise<void> {
  const stopController = new AbortController();
  const listening = (async () => {
    while (!stopController.signal.aborted) {
      await listenUntilDisconnected(connectionString, handlers, stopController.signal).catch(
        () => {},
      );
      await sleep(RECONNECT_DELAY_MS, undefined, { signal: stopController.signal }).catch(() => {});
    }
  })();
  return () => {
    stopController.abort();
    return listening;
  };
}

async function listenUntilDisconnected(
  connectionString: string,
  { onRunEnded, onStopRequested, onHostPaused, onConnected, pingIntervalMs }: RunEndedHandlers,
  signal: AbortSignal,
): Promise<never> {
  const client = new PostgresClient({
    ...buildConnectionConfig(connectionString),
    query_timeout: Math.max(pingIntervalMs, 1000),
  });
  const connectionController = new AbortController();
  const destroyConnection = (): void => {
    connectionController.abort();
    client.connection.stream.destroy();
  };
  client.on('error', destroyConnection);
  client.on('notification', ({ channel, payload }) => {
    // The embedded database sends every channel to every listener.
    if (channel === RUN_ENDED_CHANNEL && payload) onRunEnded(payload);
    if (channel === RUN_STOPPED_CHANNEL && payload) onStopRequested?.(payload);
    if (channel === HOST_PAUSED_CHANNEL && payload)
      onHostPaused?.(JSON.parse(payload) as HostPause);
  });
  signal.addEventListener('abort', destroyConnection);

  try {
    await client.connect();
    await client.query(`LISTEN ${RUN_ENDED_CHANNEL}`);
    if (onStopRequested) await client.query(`LISTEN ${RUN_STOPPED_CHANNEL}`);
    if (onHostPaused) await client.query(`LISTEN ${HOST_PAUSED_CHANNEL}`);
    onConnected();
    for (;;) {
      await sleep(pingIntervalMs, undefined, { signal: connectionController.signal });
      await client.query('SELECT 1');
    }
  } finally {
    signal.removeEventListener('abort', destroyConnection);
    destroyConnection();
  }
}
