import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createConnection, createServer } from 'node:net';
import { join } from 'node:path';
import { resolveSslMode } from '@mapmill/store';
import { expect, onTestFinished, test } from 'vitest';
import { runCli } from '../../support/cli.ts';
import { getUnprivilegedOptions } from '../../support/service.ts';
import { queryDatabase } from '../../support/services.ts';
import { makeCertificate } from '../../support/tls.ts';
import { expectServeToMap, usePostgres } from './use-server.ts';

let caPath;
const plain = usePostgres();
// As a managed service is: TLS only, with a certificate from its own authority.
const managed = usePostgres(async (directory) => {
  const { tls, env } = await makeCertificate(directory, ['localhost']);
  caPath = env.NODE_EXTRA_CA_CERTS;
  const files = {
    ssl_cert_file: tls.cert,
    ssl_key_file: tls.key,
    hba_file: [
      'hostssl all scram 127.0.0.1/32 scram-sha-256',
      'hostssl all cleartext 127.0.0.1/32 password',
      'hostssl all all 127.0.0.1/32 trust\n',
    ].join('\n'),
  };
  const settings = Object.entries(files).map(([name, text]) => {
    writeFileSync(join(directory, name), text, { mode: 0o600 });
    getUnprivilegedOptions(join(directory, name));
    return `${name}=${join(directory, name)}`;
  });
  return ['ssl=on', ...settings];
});

async function connect(server, query, { host = '127.0.0.1', ...defaults } = {}) {
  const url = server.url.replace('127.0.0.1', host) + query.replace('AUTHORITY', caPath);
  const sql = 'SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()';
  const [{ ssl }] = await queryDatabase(await resolveSslMode(url, defaults), sql);
  return ssl ? 'encrypted' : 'plain';
}

test.for(['', '?sslmode=prefer', '?sslmode=allow'])(
  '"%s" connects with and without TLS',
  async (query) => {
    expect(await connect(plain, query)).toBe('plain');
    expect(await connect(managed, query)).toBe('encrypted');
  },
);

test.for([
  ['?sslmode=require', {}],
  ['?sslmode=no-verify', {}],
  ['', { sslMode: 'require' }],
  ['?sslmode=verify-ca&sslrootcert=AUTHORITY', {}],
  ['?sslmode=verify-full&sslrootcert=AUTHORITY', { host: 'localhost' }],
])('"%s" with %j encrypts, and never falls back', async ([query, options]) => {
  expect(await connect(managed, query, options)).toBe('encrypted');
  await expect(connect(plain, query, options)).rejects.toThrow(/no TLS.*sslmode=disable/);
});

test.for([
  ['?sslmode=disable', /no pg_hba.conf entry/],
  ['?sslmode=verify-full', /certificate.*sslrootcert=FILE/],
  ['?sslrootcert=system', /certificate.*sslrootcert=FILE/],
  ['?sslmode=verify-full&sslrootcert=AUTHORITY', /does not match.*Write the host/],
  ['?sslmode=verify-ca', /write sslrootcert=FILE/],
  ['?sslmode=require&sslrootcert=/missing.pem', /missing\.pem/],
  ['?sslmode=required', /sslmode must be disable, allow/],
])('rejects "%s" with a remedy', async ([query, message]) => {
  await expect(connect(managed, query)).rejects.toThrow(message);
});

test('reports an unencoded password without printing it', async () => {
  const rejected = resolveSslMode('postgres://mapmill:hunter#2@127.0.0.1/mapmill', {});
  await expect(rejected).rejects.toThrow(/^Its URL is not valid. Percent-encode the password.$/);
});

test('a server maps with sslmode=require and options in its URL, with the queue in Postgres', async () => {
  const options = encodeURIComponent('-c statement_timeout=30000 -c search_path=public');
  await expectServeToMap({ DATABASE_URL: `${managed.url}?sslmode=require&options=${options}` });
});

test.for([
  ['/missing', /database "missing" does not exist/],
  ['/postgres?user=nobody', /role "nobody" does not exist/],
  ['/postgres?options=-csearch_path=other', /schema "public"/],
])('a start on %s stops with the reason', async ([path, reason]) => {
  const env = { DATABASE_URL: plain.url.replace(/\/postgres$/, path) };
  expect(await runCli(['serve'], { env })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(reason),
  });
});

test('channel_binding=require connects only with SCRAM over TLS', async () => {
  await queryDatabase(
    await resolveSslMode(managed.url, {}),
    `CREATE ROLE scram LOGIN SUPERUSER PASSWORD 'pw'; CREATE ROLE cleartext LOGIN PASSWORD 'pw'`,
  );
  const buildUrl = (server, user) =>
    `${server.url}?channel_binding=require&user=${user}&password=pw`;
  await expectServeToMap({ DATABASE_URL: buildUrl(managed, 'scram') });

  for (const url of [
    buildUrl(managed, 'cleartext'),
    buildUrl(managed, 'postgres'),
    buildUrl(plain, 'postgres'),
  ]) {
    await expect(resolveSslMode(url, {})).rejects.toThrow('channel_binding=require needs TLS');
  }
});

test('connect_timeout lets a connection take longer than the default of 4 s', async () => {
  const port = Number(new URL(plain.url).port);
  const slowProxy = createServer((client) => {
    setTimeout(() => client.pipe(createConnection(port, '127.0.0.1')).pipe(client), 4500);
    client.on('error', () => {});
  });
  await once(slowProxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void slowProxy.close());
  const url = `${plain.url.replace(`:${port}`, `:${slowProxy.address().port}`)}?sslmode=disable`;

  await Promise.all([
    expect(resolveSslMode(`${url}&connect_timeout=50`, {})).resolves.toContain(url),
    expect(resolveSslMode(url, {})).rejects.toThrow('timeout expired'),
  ]);
});

test('target_session_attrs=read-write rejects a read-only session', async () => {
  const query = '?target_session_attrs=read-write';
  expect(await connect(plain, query)).toBe('plain');
  await expect(
    connect(plain, `${query}&options=-cdefault_transaction_read_only=on`),
  ).rejects.toThrow('does not match target_session_attrs=read-write');
});

test('migrate needs only the privileges that the manual lists', async () => {
  await queryDatabase(plain.url, 'CREATE ROLE app LOGIN');
  const url = await plain.createDatabase();
  const env = { DATABASE_URL: `${url}?user=app` };
  expect(await runCli(['migrate'], { env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('permission denied'),
  });
  const database = new URL(url).pathname.slice(1);
  await queryDatabase(
    url,
    `GRANT CREATE ON DATABASE "${database}" TO app; GRANT USAGE, CREATE ON SCHEMA public TO app`,
  );
  await expectServeToMap(env);
});
