// A real tinyproxy on loopback. Only tests under test/services may use it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTempDirectory } from './cli.ts';
import { waitUntil } from './server.ts';
import { findFreePort } from './service.ts';

/**
 * `url` includes the credentials (letters, digits, `-`, `.` and `_`), and `origin` does not.
 * `requests()` returns the request lines so far, such as `CONNECT 127.0.0.1:4443 HTTP/1.1`.
 */
export async function startProxy({ username = '', password = '' } = {}) {
  const directory = createTempDirectory();
  const port = await findFreePort();
  const [configFile, logFile] = ['config', 'log'].map((name) => join(directory.path, name));
  const config = [`Port ${port}`, 'Listen 127.0.0.1', `LogFile "${logFile}"`, 'LogLevel Info'];
  if (username) config.push(`BasicAuth ${username} ${password}`);
  writeFileSync(configFile, `${config.join('\n')}\n`);
  writeFileSync(logFile, '');

  const child = spawn('tinyproxy', ['-d', '-c', configFile], { stdio: 'ignore' });
  await once(child, 'spawn');
  const exited = once(child, 'exit');
  const readLog = () => readFileSync(logFile, 'utf8');
  await waitUntil(() => child.exitCode !== null || readLog().includes('Accepting connections'));
  if (child.exitCode !== null) {
    directory.remove();
    throw new Error(`tinyproxy exited with code ${child.exitCode}`);
  }

  return {
    origin: `http://127.0.0.1:${port}`,
    url: `http://${username && `${username}:${password}@`}127.0.0.1:${port}`,
    requests: () => Array.from(readLog().matchAll(/Request \(.*?\): (.*)/g), (match) => match[1]),
    async close() {
      child.kill('SIGKILL');
      await exited;
      directory.remove();
    },
  };
}
