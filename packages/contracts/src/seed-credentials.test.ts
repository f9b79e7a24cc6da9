import { expect, test } from 'vitest';
import {
  redactCredentials,
  splitSeedCredentials,
  tryParseSeedWithCredentials,
} from './seed-credentials.ts';

test.each([
  [' http://user:secret@a.test/x?y#z ', 'http://a.test/x?y#z', 'user:secret'],
  ['HTTPS://token@a.test', 'HTTPS://a.test', 'token:'],
  ['https://:secret@a.test:8443', 'https://a.test:8443', ':secret'],
  ['https://me@b.test:p@ss:word@a.test/@me', 'https://a.test/@me', 'me@b.test:p@ss:word'],
  ['https://j%C3%BCrgen:100%25%2F%zz€@[::1]/', 'https://[::1]/', 'jürgen:100%/%zz€'],
])('moves the credentials of %j to a header', (input, url, credentials) => {
  const headers = { Authorization: `Basic ${Buffer.from(credentials).toString('base64')}` };
  expect(splitSeedCredentials(input)).toEqual({ url, headers });
  expect(tryParseSeedWithCredentials(input)).toEqual({ url: new URL(url), schemeGuessed: false });
});

test('URL credentials replace an Authorization header of any case, and keep other headers', () => {
  const headers = { authorization: 'Bearer shared', Cookie: 'a=1' };
  expect(splitSeedCredentials('http://a:b@a.test', headers).headers).toEqual({
    Cookie: 'a=1',
    Authorization: 'Basic YTpi',
  });
  expect(splitSeedCredentials('http://a.test/@b?c@d', headers)).toEqual({
    url: 'http://a.test/@b?c@d',
    headers,
  });
});

test.each([
  ['me@example.com', /credentials/],
  ['user:secret@example.com', /http or https/],
  ['http://user:se/cret@example.com', /valid URL/],
  ['http://[hidden]@example.com', /user name and password/],
  [`http://user:${'x'.repeat(5000)}@example.com`, /at most 4096 bytes/],
])('rejects the seed %#', (input, message) => {
  expect(tryParseSeedWithCredentials(input)).toEqual({ problem: expect.stringMatching(message) });
});

test.each([
  [
    'http://user:secret@a.test/ ftp://token@b.test',
    'http://[hidden]@a.test/ ftp://[hidden]@b.test',
  ],
  ['http://user:se/c#r,et@a.test', 'http://[hidden]@a.test'],
  ['http://me@b.test:p@ss@a.test,me@b.test', 'http://[hidden]@a.test,me@b.test'],
  ['http://user:1234@a.test', 'http://[hidden]@a.test'],
  ['user:secret@a.test', '[hidden]@a.test'],
])('redacts %j', (text, expected) => {
  expect(redactCredentials(text)).toBe(expected);
  expect(redactCredentials(expected)).toBe(expected);
});

test.each([
  'https://a.test,info@a.test',
  'https://a.test:8080,info@a.test',
  'https://a.test:8080/@me',
  'https://[::1]:8080/@me',
  'https://a.test?email=me@b.test',
  'mailto:me@a.test',
])('does not redact %j', (text) => {
  expect(redactCredentials(text)).toBe(text);
});
