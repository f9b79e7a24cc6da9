import { API_SETTINGS, describeDefaultApi, startApi } from '@mapmill/api';
import { readSettings, SHARED_SETTINGS } from '@mapmill/contracts/settings';
import { connectDatabase, ensureBootstrapKey, migrateDatabase } from '@mapmill/store';
import { pino } from 'pino';
import { Registry } from 'prom-client';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createTempDirectory } from '../../support/cli.ts';
import { API_KEY, createApiClient } from '../../support/server.ts';
import { createPostgres } from '../../support/services.ts';
import { INTERRUPTIONS, startInterruptingProxy } from './interrupting-proxy.ts';

// No worker runs, so this URL is never requested.
const url = 'http://127.0.0.1:9/';
const ids = [crypto.randomUUID()];
const BODIES = {
  createRun: { url },
  createMap: { url },
  cancelRuns: { ids },
  deleteRuns: { ids },
  createTask: { attributes: { url } },
  createBatch: { urls: [url] },
  retryBatch: { outcomes: ['cancelled'] },
  createMonitor: { urls: [url], schedule: { cron: '0 6 1 1 *' } },
  updateMonitor: { urls: [`${url}other`] },
  firecrawlMapV1: { url, timeout: 1 },
  firecrawlMapV2: { url, timeout: 1 },
  createKey: { name: 'Key', scopes: ['runs:read'] },
  signIn: { api_key: API_KEY },
  mcp: {
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name: 'get_links', arguments: { map_id: ids[0] } },
  },
};
const RESOURCE_BODIES = {
  runs: BODIES.createRun,
  task: BODIES.createTask,
  batches: BODIES.createBatch,
  monitors: BODIES.createMonitor,
  keys: BODIES.createKey,
};

const disposables = new AsyncDisposableStack();
const serverErrors = [];
let proxy, origin, api;

beforeAll(async () => {
  const directory = disposables.adopt(createTempDirectory(), ({ remove }) => remove());
  const postgres = await createPostgres(directory.path, ['fsync=off']);
  await postgres.start();
  disposables.defer(() => postgres.stop('SIGQUIT'));
  await migrateDatabase(postgres.url);
  proxy = disposables.adopt(await startInterruptingProxy(postgres), ({ close }) => close());
  const { db } = disposables.adopt(connectDatabase(proxy.url, 2), ({ close }) => close());
  await ensureBootstrapKey(db, API_KEY);

  const environment = { MAPMILL_PORT: '0', MAPMILL_SYNC_WAIT_MS: '0', MAPMILL_MAX_TASKS: '10000' };
  const server = await startApi({
    db,
    databaseUrl: postgres.url,
    settings: readSettings({ ...SHARED_SETTINGS, ...API_SETTINGS }, environment),
    dispatch() {},
    queueError() {},
    logger: pino({ level: 'error' }, { write: (line) => serverErrors.push(line) }),
    registry: new Registry(),
  });
  disposables.defer(server.close);
  origin = server.origin;
  api = createApiClient(origin);
});

afterAll(() => disposables.disposeAsync());

/** Replaces `{id}` in `path` by the id of a new resource, in a state that the operation accepts. */
async function resolvePath(path, operationId) {
  const collection = /(\w+)\/\{id\}/.exec(path)?.[1];
  if (!collection) return path;
  const { id } = (await api.post(`/${collection}`, RESOURCE_BODIES[collection])).body;
  if (/^(retry|deleteRun)/.test(operationId)) await api.post(`/${collection}/${id}/cancel`);
  return path.replace('{id}', id);
}

const operations = Object.entries(describeDefaultApi().paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, { operationId }]) => [
    method.toUpperCase(),
    path,
    operationId,
  ]),
);

test.for(operations)(
  '%s %s never returns 500 when Postgres restarts',
  async ([method, path, operationId]) => {
    const headers = { accept: 'application/json, text/event-stream' };
    for (const [name, interrupt] of Object.entries(INTERRUPTIONS)) {
      for (let index = 0; ; index++) {
        // This also reconnects the pool, so that `index` counts from the same message each time.
        expect((await api.get('/keys')).status).toBe(200);
        const target = origin + (await resolvePath(path, operationId));
        const { result, wasInterrupted } = await proxy.runInterrupted(index, interrupt, () =>
          api.call(method, target, BODIES[operationId], headers),
        );
        // An MCP tool reports the code in a response with status 200.
        const label = `${name} at chunk ${index}: ${serverErrors.at(-1)}`;
        expect(result.text, label).not.toMatch(/"code":"INTERNAL_ERROR"|INTERNAL_ERROR: /);
        expect(result.status, 'BODIES must have a valid body').not.toBe(400);
        if (!wasInterrupted) break;
      }
    }
  },
);
