import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { BodyText, readBodyBytes } from './body-text.ts';

function createResponse(body, headers = {}) {
  const chunks = [Buffer.from(body)];
  return { headers, read: async () => chunks.shift() };
}

test.each([
  ['iso-8859-16', [0xba], 'ș', 'iso-8859-16'],
  ['euc-kr', [0x81, 0x41], '갂', 'euc-kr'],
  ['latin1', [0x80], '€', 'windows-1252'],
  ['iso-2022-kr', [0x41], 'A', 'utf-8'],
])('decodes charset=%s', async (charset, bytes, expected, encoding) => {
  const response = createResponse(bytes, { 'content-type': `text/html; charset=${charset}` });
  const body = new BodyText(response, 100, { isHtml: true });
  expect([(await Array.fromAsync(body)).join(''), body.encoding]).toEqual([expected, encoding]);
});

test('readBodyBytes decompresses without decoding, and reports a body over maxBytes', async () => {
  const bytes = Buffer.from([0x23, 0xff, 0x00, 0xfe]);
  const read = (maxBytes) =>
    readBodyBytes(createResponse(gzipSync(bytes), { 'content-encoding': 'gzip' }), maxBytes);
  expect(await read(4)).toEqual({ bytes, error: undefined });
  expect((await read(3)).error.kind).toBe('too_large');
});
