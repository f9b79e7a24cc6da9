import {
  DEFAULT_RUN_TIMEOUT_MS,
  isFinal,
  MapmillError,
  runConfigSchema,
  validate,
  type MapOptions,
  type RunConfig,
  type Scope,
} from '@mapmill/contracts';
import { MAX_MAP_LINKS, type StoredMap, type MapBackend } from '@mapmill/mcp';
import { cancelRun, findPreviousRunId, type StoredRun } from '@mapmill/store';
import type { RequestContext } from '../http/route.ts';
import { admitOne } from '../runs/admit.ts';
import {
  isCompleted,
  readCompletedRun,
  waitForRun,
  createRunStateError,
  type CompletedRun,
} from '../runs/read-run.ts';
import { checkDiffSize } from '../runs/report-routes.ts';
import { readMap } from '../runs/run-links.ts';
import type { Services } from '../services.ts';

const PROGRESS_INTERVAL_MS = 500;

/** Executes the tools' maps as runs of the caller's workspace. A map's id is its run's id. */
export function createRunBackend(services: Services, context: RequestContext): MapBackend {
  const { db, waiters } = services;
  const { workspaceId, scopes } = context.caller;

  function requireScope(scope: Scope): void {
    if (scopes.includes(scope)) return;
    throw new MapmillError('FORBIDDEN', `This API key lacks the ${scope} scope.`);
  }

  async function readOwnRun(id: string): Promise<CompletedRun> {
    requireScope('runs:read');
    const stored = await readCompletedRun(services, context, id);
    checkDiffSize(stored);
    return stored;
  }

  async function toMap(stored: CompletedRun): Promise<StoredMap> {
    return { id: stored.run.id, ...(await readMap(db, stored, context.getAbortSignal())) };
  }

  return {
    async map(url, options, { signal, onProgress }) {
      requireScope('runs:write');
      const config = toRunConfig(services, options);
      let stored = await admitOne(services, context, { url, config, fieldName: (name) => name });
      const { id } = stored.run;
      while (!isFinal(stored.run.status) && !waiters.isClosed) {
        if (signal.aborted || context.response.closed) {
          await cancelRun(db, workspaceId, id);
          services.dispatch(workspaceId);
        }
        onProgress(stored.run.progress);
        stored = await waitForRun(services, context, id, PROGRESS_INTERVAL_MS);
      }
      if (!isCompleted(stored)) throw createMissingResultError(stored);
      return toMap(stored);
    },
    read: async (id) => toMap(await readOwnRun(id)),
    inMemory: (work) => services.downloads.runMemoryIntensive(context, work),
    findPreviousId: async (id) => findPreviousRunId(db, await readOwnRun(id)),
  };
}

/**
 * Clamps `limit`, `timeout` and `maxPages` to the server's maximums, which the MCP client does not
 * know. The client waits for the result, so a crawl has the `timeout` of an ordinary map.
 */
function toRunConfig({ settings }: Services, options: MapOptions): RunConfig {
  return validate(runConfigSchema(settings), {
    ...options,
    limit: Math.min(options.limit ?? MAX_MAP_LINKS, settings.maxLimit),
    timeout: Math.min(
      options.timeout ?? DEFAULT_RUN_TIMEOUT_MS,
      settings.maxTimeoutMs,
      settings.maxCrawlTimeoutMs,
    ),
    maxPages: options.maxPages && Math.min(options.maxPages, settings.maxPages),
  });
}

function createMissingResultError({ run }: StoredRun): MapmillError {
  if (run.error_code) return new MapmillError(run.error_code, run.last_error ?? '');
  if (isFinal(run.status)) return createRunStateError(run, 'has no links');
  return new MapmillError(
    'SERVICE_UNAVAILABLE',
    `The server is restarting. The map continues: read it with get_links, as map_id ${run.id}.`,
  );
}
