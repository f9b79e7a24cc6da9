import { expect, test } from 'vitest';
import { tryParseSeed } from './seed.ts';

test.each([
  ['  example.com ', 'https://example.com/', true],
  ['//example.com/a', 'https://example.com/a', true],
  ['Example.COM/Docs?x=1', 'https://example.com/Docs?x=1', true],
  ['example.com/go?to=http://a.test', 'https://example.com/go?to=http://a.test', true],
  ['bücher.example', 'https://xn--bcher-kva.example/', true],
  ['localhost:3000', 'http://localhost:3000/', true],
  ['127.0.0.1', 'http://127.0.0.1/', true],
  ['[::1]:8080/a', 'http://[::1]:8080/a', true],
  ['example.com:8443', 'https://example.com:8443/', true],
  ['example.com:443', 'https://example.com/', true],
  ['HTTP://example.com', 'http://example.com/', false],
])('parses the seed %j as %s', (input, href, schemeGuessed) => {
  expect(tryParseSeed(input)).toEqual({ url: new URL(href), schemeGuessed });
});

test.each([
  ['', /empty/],
  ['ftp://example.com', /http or https/],
  ['javascript:alert(1)', /http or https/],
  ['file:///etc/hosts', /http or https/],
  ['https://me:secret@example.com', /credentials/],
  ['me@example.com', /credentials/],
  ['two words', /valid URL/],
  ['a.test\nb.test', /valid URL/],
  ['a.test,b.test', /valid URL/],
  ['/just/a/path', /valid URL/],
  ['https://', /valid URL/],
  ['a.test/\ud800', /valid URL/],
  [`a.test/${'x'.repeat(9000)}`, /at most/],
])('rejects the seed %j', (input, message) => {
  expect(tryParseSeed(input)).toEqual({ problem: expect.stringMatching(message) });
});
