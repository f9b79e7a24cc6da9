// Adapts a Python client to the TypeScript client's interface, so that both run the same scenarios.
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { getCleanEnvironment } from '../../support/cli.ts';
import { PYTHON_SDK } from './python-environment.ts';

const ITERATOR_METHOD = /\.(?:iterate|iterateLinks|changePages|runs)$/;

/** How many arguments precede the options, where that is not one id or none. */
const POSITIONALS = {
  map: 1,
  'batches.create': 1,
  'batches.retry': 2,
  'keys.create': 1,
  'monitors.create': 1,
  'monitors.update': 2,
  'monitors.waitForCheck': 2,
  'runs.cancelMany': 1,
  'runs.deleteMany': 1,
};

const toSnakeCase = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

const toKeywordArguments = (options) =>
  Object.fromEntries(
    Object.entries(options).map(([name, value]) =>
      name.endsWith('Ms')
        ? [toSnakeCase(name.slice(0, -2)), value / 1000]
        : [toSnakeCase(name), value],
    ),
  );

/** `kind` is `blocking` or `async`. */
export function startPythonHost(binDirectory, kind) {
  const child = spawn(
    join(binDirectory, 'python'),
    [join(PYTHON_SDK, 'tests/scenario_host.py'), kind],
    {
      env: getCleanEnvironment(),
      stdio: ['pipe', 'pipe', 'inherit'],
    },
  );
  const replies = createInterface(child.stdout)[Symbol.asyncIterator]();

  async function sendCommand(command) {
    child.stdin.write(`${JSON.stringify(command)}\n`);
    const { value, error } = JSON.parse((await replies.next()).value);
    if (!error) return value;
    throw Object.assign(new Error(), error, {
      runId: error.run_id,
      retryAfterSeconds: error.retry_after,
    });
  }

  async function* iterateRemote(command) {
    const iterator = await sendCommand(command);
    for (
      let item = await sendCommand({ iterator });
      item !== null;
      item = await sendCommand({ iterator })
    )
      yield item;
  }

  function call(client, path, args) {
    const name = path.join('.');
    const positionals = POSITIONALS[name] ?? (typeof args[0] === 'string' ? 1 : 0);
    const options = toKeywordArguments(args[positionals] ?? {});
    const command = {
      client,
      path: path.map(toSnakeCase),
      args: args.slice(0, positionals),
      options,
    };
    if (ITERATOR_METHOD.test(name)) return iterateRemote(command);
    if (!name.includes('.export')) return sendCommand(command);
    return Array.fromAsync(iterateRemote(command)).then(
      (chunks) => new Response(Buffer.from(chunks.flat())),
    );
  }

  const createMemberProxy = (client, path) =>
    new Proxy((...args) => call(client, path, args), {
      get: (_target, name) => createMemberProxy(client, [...path, name]),
    });

  return {
    makeClient: (options) => createMemberProxy(toKeywordArguments(options), []),
    stop: () => child.kill(),
  };
}
