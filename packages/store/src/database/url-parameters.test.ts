import { expect, test } from 'vitest';
import { validatePostgresUrl } from './url-parameters.ts';

test.for([
  'postgres://user:pass,word@db.test/app',
  'postgres://user:pass,wo@rd@db.test/a,b',
  'postgres://user@/app?host=/run/postgresql',
  'postgres://db.test?user=me@server&password=a,b',
  'postgres://[::1]:5432/app?sslmode=require&channel_binding=require&connect_timeout=10',
  'postgres://db.test/app?schema=public&pgbouncer=true&gssencmode=disable',
])('accepts %s', (url) => {
  expect(validatePostgresUrl(url)).toBeUndefined();
});

test.for([
  ['postgres://user:secret@a.test:5432,b.test:5432/app', 'multiple hosts'],
  ['postgres://a.test,b.test', 'multiple hosts'],
  ['postgres:///app?host=a.test,b.test', 'multiple hosts'],
  ['postgres://db.test/app?sslcrl=list.pem', 'sslcrl is not supported'],
  ['postgres://db.test/app?sslpassword=secret', 'sslpassword is not supported'],
  ['postgres://db.test/app?gssencmode=require', 'gssencmode=require is not supported'],
  ['postgres://db.test/app?schema=other', 'schema=other is not supported'],
  ['postgres://db.test/app?channel_binding=required', 'Use disable or prefer or require'],
  ['postgres://db.test/app?connect_timeout=5s', 'connect_timeout=5s must be'],
  ['postgres://user:my?secret=1@db.test/app', 'Percent-encode the password'],
])('rejects %s without printing a secret', ([url, message]) => {
  expect(() => validatePostgresUrl(url)).toThrow(message);
  expect(() => validatePostgresUrl(url)).not.toThrow('secret');
});
