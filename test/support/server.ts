// Starts mapmill's server processes, and calls their API.
import { setTimeout as sleep } from 'node:timers/promises';
import { runCli, startCli } from './cli.ts';
import { createMigratedDataDirectory } from './data-directory.ts';

export const API_KEY = 'test-key-0123456789-0123456789';

export const SERVER_ENV = {
  MAPMILL_PORT: '0',
  MAPMILL_BOOTSTRAP_KEY: API_KEY,
  MAPMILL_ALLOW_NETWORKS: '127.0.0.0/8',
};

/** Polls until `check` returns something truthy, and returns that. */
export async function waitUntil<Value>(
  check: () => Value | Promise<Value>,
  { timeoutMs = 45_000, what = String(check) } = {},
) {
  const deadline = Date.now() + timeoutMs;
  while (Date.now() < deadline) {
    const value = await check();
    if (value) return value;
    await sleep(25);
  }
  throw new Error(`Timed out after ${timeoutMs} ms waiting for ${what}`);
}

/** Calls `/api/v1` + path, or an absolute URL. Each call resolves to `{ status, headers, text, body }`. */
export function createApiClient(origin: string, key: string | null = API_KEY) {
  async function call(method: string, path: string, body?: object | string, headers = {}) {
    const response = await fetch(path.startsWith('http') ? path : `${origin}/api/v1${path}`, {
      method,
      headers: {
        ...(key && { authorization: `Bearer ${key}` }),
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: typeof body === 'object' ? JSON.stringify(body) : body,
    });
    const text = await response.text();
    const isJson = response.headers.get('content-type')?.startsWith('application/json');
    return {
      status: response.status,
      headers: response.headers,
      text,
      body: isJson ? JSON.parse(text) : undefined,
    };
  }

  const waitForRun = async (id: string) => (await call('GET', `/runs/${id}?wait=50`)).body;
  return {
    call,
    get: (path: string, headers = {}) => call('GET', path, undefined, headers),
    post: (path: string, body?: object | string, headers = {}) => call('POST', path, body, headers),
    delete: (path: string) => call('DELETE', path),
    waitForRun,
    /** Creates a run and returns it once its status is final. */
    async map(url: string, config = {}) {
      const created = await call('POST', '/runs', { url, config });
      if (created.status !== 200) throw new Error(`${created.status}: ${created.text}`);
      return waitForRun(created.body.id);
    },
  };
}

/** Starts `mapmill serve`, `api` or `worker`, and waits for its start-up log line. */
export async function startProcess(command: string, env = {}) {
  const started = startCli([command], { env: { ...SERVER_ENV, ...env } });
  const { child, output, exited } = started;
  const ready = command === 'worker' ? /worker started/ : /is running at (http:\S+)/;
  const [, origin = ''] = await waitUntil(
    () => {
      if (child.exitCode !== null) throw new Error(`mapmill ${command} exited: ${output.stderr}`);
      return ready.exec(output.stdout + output.stderr);
    },
    { timeoutMs: 100_000, what: `mapmill ${command} to start` },
  ).catch((error: unknown) => {
    child.kill('SIGKILL');
    throw error;
  });
  const stop = (signal: NodeJS.Signals = 'SIGTERM') => {
    child.kill(signal);
    return exited;
  };
  return { ...started, origin, api: createApiClient(origin), stop };
}

/** Starts `mapmill serve` on an embedded database in a temporary directory, which `stop` removes. */
export async function startServer(settings = {}) {
  const directory = await createMigratedDataDirectory();
  const env = { ...SERVER_ENV, MAPMILL_DATA_DIR: directory.path, ...settings };
  const server = await startProcess('serve', env);
  return {
    ...server,
    env,
    /** Runs an admin command, such as `['keys', 'list']`, on this server's database. */
    admin: (args: string[]) => runCli(args, { env }),
    async stop() {
      await server.stop();
      directory.remove();
    },
  };
}
