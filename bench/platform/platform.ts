import { MapmillClient } from '@mapmill/sdk';
import { runCli } from '../../test/support/cli.ts';
import { API_KEY, startProcess, startServer } from '../../test/support/server.ts';
import { startServices } from '../../test/support/services.ts';
import { openEmbeddedDatabase } from '@mapmill/embedded-db';

// Only maximums are raised. Every setting that affects speed has its default.
const SETTINGS = { MAPMILL_MAX_LIMIT: '1000000', MAPMILL_RATE_LIMIT: '1000000' };

export interface Platform {
  origin: string;
  client: MapmillClient;
  databaseUrl: string;
  apiPid: number | undefined;
  workerPid: number | undefined;
  /** The worker's standard error so far. */
  getWorkerLog: () => string;
  /** The settings that point an admin command at the database. */
  env: Record<string, string>;
  stop(): Promise<void>;
}

export const PLATFORMS: Record<string, () => Promise<Platform>> = {
  async 'Postgres + Redis'() {
    const services = await startServices();
    const env = { ...services.env, ...SETTINGS };
    const [api, worker] = await Promise.all([
      startProcess('api', env),
      startProcess('worker', env),
    ]);
    return {
      ...connectToApi(api),
      databaseUrl: services.postgres.url,
      workerPid: worker.child.pid,
      getWorkerLog: () => worker.output.stderr,
      env,
      async stop() {
        await Promise.all([api.stop(), worker.stop()]);
        await services.stop();
      },
    };
  },

  async Embedded() {
    const server = await startServer(SETTINGS);
    const embedded = await openEmbeddedDatabase(server.env.MAPMILL_DATA_DIR);
    return {
      ...connectToApi(server),
      databaseUrl: embedded.connectionString,
      workerPid: server.child.pid,
      getWorkerLog: () => server.output.stderr,
      env: server.env,
      async stop() {
        await embedded.close();
        await server.stop();
      },
    };
  },
};

function connectToApi({ origin, child }: { origin: string; child: { pid?: number | undefined } }) {
  const client = new MapmillClient({ baseUrl: origin, apiKey: API_KEY });
  return { origin, client, apiPid: child.pid };
}

/** A client for a new workspace. */
export async function createOtherWorkspace({ origin, env }: Platform): Promise<MapmillClient> {
  await runCli(['workspaces', 'create', 'other'], { env });
  const { stdout } = await runCli(['keys', 'create', '--workspace', 'other'], { env });
  return new MapmillClient({ baseUrl: origin, apiKey: stdout.trim() });
}

/** Calls the API, and returns the complete response body. */
export async function fetchBytes(
  { origin }: Platform,
  path: string,
  body?: object,
): Promise<Buffer> {
  const response = await fetch(origin + path, {
    method: body ? 'POST' : 'GET',
    headers: { 'x-api-key': API_KEY },
    body: JSON.stringify(body),
  });
  const bytes = Buffer.from(await response.arrayBuffer());
  if (!response.ok) throw new Error(`${path}: ${response.status} ${bytes.toString()}`);
  return bytes;
}
