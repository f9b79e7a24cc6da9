import type { RunConfig } from '@mapmill/contracts';
import type { Database } from '@mapmill/store';
import type { Downloads } from './http/downloads.ts';
import type { RunWaiters } from './runs/run-waiters.ts';
import type { ApiSettings } from './settings.ts';

/** The dependencies of the route handlers. */
export interface Services {
  db: Database;
  settings: ApiSettings;
  /** The default run config under this server's limits. */
  defaultConfig: RunConfig;
  waiters: RunWaiters;
  downloads: Downloads;
  /** The name of the dashboard's cookie. */
  sessionCookie: string;
  /** Enqueues the workspace's due runs in the background. */
  dispatch: (workspaceId: string) => void;
  /** Returns this process's current queue error, or undefined if the queue works. */
  queueError: () => string | undefined;
}
