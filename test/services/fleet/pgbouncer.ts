import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { createTempDirectory } from '../../support/cli.ts';
import { getUnprivilegedOptions, findFreePort, createService } from '../../support/service.ts';

/** Starts PgBouncer, stock but for `settings`, and returns the URL of this database through it. */
export async function usePgBouncer(databaseUrl, settings = []) {
  const directory = createTempDirectory();
  onTestFinished(directory.remove);
  const url = new URL(databaseUrl);
  const port = await findFreePort();
  const config = [
    '[databases]',
    `* = host=127.0.0.1 port=${url.port}`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${port}`,
    'unix_socket_dir =',
    'auth_type = trust',
    'auth_file = users.txt',
    ...settings,
  ];
  writeFileSync(join(directory.path, 'users.txt'), '"postgres" ""\n');
  writeFileSync(join(directory.path, 'pgbouncer.ini'), `${config.join('\n')}\n`);
  const pooler = createService({
    program: 'pgbouncer',
    args: ['pgbouncer.ini'],
    ready: /process up/,
    stopSignal: 'SIGKILL',
    options: getUnprivilegedOptions(directory.path),
  });
  await pooler.start();
  onTestFinished(() => pooler.stop());
  url.port = String(port);
  return url.href;
}
