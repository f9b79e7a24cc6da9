import { expect, test } from 'vitest';
import { createEnvProxySelector } from './proxy-env.ts';

const getProxyHost = (env, url) => createEnvProxySelector(env)(new URL(url))?.host;

test('selects the variable by scheme, and prefers its lower-case name', () => {
  const env = { HTTPS_PROXY: 'upper:1', https_proxy: 'lower:1', HTTP_PROXY: 'http://plain:1' };
  expect(getProxyHost(env, 'https://site.test')).toBe('lower:1');
  expect(getProxyHost(env, 'http://site.test')).toBe('plain:1');
  expect(getProxyHost({ HTTP_PROXY: 'plain:1' }, 'https://site.test')).toBeUndefined();
});

test.each([
  ['', 'localhost:3000', true],
  ['', 'app.localhost', true],
  ['', '127.0.0.9', true],
  ['', '[::1]', true],
  ['', 'localhost.test', false],
  ['*', 'site.test', true],
  ['site.test', 'www.site.test', true],
  ['site.test', 'website.test', false],
  ['.site.test', 'site.test', true],
  ['a.test, *.SITE.test', 'docs.site.test.', true],
  ['site.test:443', 'site.test', true],
  ['site.test:8443', 'site.test', false],
  ['10.0.0.0/8', '10.1.2.3', true],
  ['10.0.0.0/8', '11.1.2.3', false],
  ['2.3', '10.1.2.3', false],
  ['fd00::/8', '[fd00::5]', true],
  ['[fd00::5]:443', '[fd00::5]', true],
])('NO_PROXY=%s bypasses the proxy for %s: %s', (list, host, isDirect) => {
  const proxy = getProxyHost({ HTTPS_PROXY: 'proxy:1', NO_PROXY: list }, `https://${host}`);
  expect(proxy).toBe(isDirect ? undefined : 'proxy:1');
});

test('rejects an unsupported proxy URL only where it applies, without quoting it', () => {
  const env = { HTTPS_PROXY: 'socks5://user:secret@proxy:1080' };
  expect(getProxyHost(env, 'https://localhost')).toBeUndefined();
  expect(() => getProxyHost(env, 'https://site.test')).toThrow(/^HTTPS_PROXY must be(?!.*secret)/);
});

test('uses ALL_PROXY for a scheme without its own variable', () => {
  const env = { ALL_PROXY: 'all:1', HTTP_PROXY: 'plain:1', NO_PROXY: 'direct.test' };
  expect(getProxyHost(env, 'https://site.test')).toBe('all:1');
  expect(getProxyHost(env, 'http://site.test')).toBe('plain:1');
  expect(getProxyHost(env, 'https://direct.test')).toBeUndefined();
  expect(() => getProxyHost({ all_proxy: 'socks5://all:1' }, 'https://site.test')).toThrow(
    /^ALL_PROXY must be/,
  );
});
