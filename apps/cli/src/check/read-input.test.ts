import { mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { readInput } from './read-input.ts';
import { parseRewrite, rewriteOrigins } from './rewrite-origin.ts';

const URLS = ['https://a.test/x', 'https://b.test/?q=1', 'https://a.test/x/', 'https://a.test/x'];
const SITEMAP = `<?xml version="1.0"?><urlset>${URLS.map((url) => `<url><loc>${url}</loc></url>`).join('')}</urlset>`;

async function readContent(content, column) {
  using directory = mkdtempDisposableSync(join(tmpdir(), 'mapmill-test-'));
  writeFileSync(join(directory.path, 'input'), content);
  return await readInput(join(directory.path, 'input'), column);
}

test.each([
  ['a list', URLS.join('\r\n'), true],
  ['a list in angle brackets', URLS.map((url) => `<${url}>`).join('\n'), true],
  ['a Markdown list', URLS.map((url) => `[Page](${url})`).join('\n'), true],
  ['a table', `Name;URL\n${URLS.map((url) => `Page;${url}\n`).join('')}`, true],
  ['a saved map', JSON.stringify({ urls: URLS.map((url) => ({ url, source: 'page' })) }), true],
  ['NDJSON', URLS.map((url) => `${JSON.stringify({ url })}\n`).join(''), true],
  ['a sitemap', SITEMAP, false],
  ['a UTF-16 sitemap', Buffer.from(`\ufeff${SITEMAP}`, 'utf16le'), false],
  ['a gzipped sitemap', gzipSync(SITEMAP), false],
])('reads every URL of %s', async (_name, content, trustsHosts) => {
  expect(await readContent(content)).toMatchObject({
    rows: URLS.map((url) => ({ url })),
    trustsHosts,
  });
});

test.each([
  ['is truncated', SITEMAP.slice(0, -30)],
  [
    'is a sitemap index',
    '<sitemapindex><sitemap><loc>https://a.test/1.xml</loc></sitemap></sitemapindex>',
  ],
  ['is not a sitemap or feed', '<!doctype html><html><body>Text</body></html>'],
  ['is truncated or invalid JSON', '{"urls": ['],
  ['has no URLs', '{"urls": []}'],
])('rejects a file that %s', async (message, content) => {
  await expect(readContent(content)).rejects.toThrow(message);
});

test('--rewrite-origin prefers the exact origin, and covers the scheme and www. variants', () => {
  const urls = ['http://www.a.test/x?q=1', 'https://www.a.test/x', 'https://b.test/x'];
  const rows = urls.map((url, index) => ({ row: index + 1, url }));
  const rewrites = ['a.test=localhost:3000', 'https://www.a.test=new.test'].map(parseRewrite);
  expect(rewriteOrigins(rows, rewrites)).toEqual([
    { row: 1, url: 'http://localhost:3000/x?q=1', original_url: urls[0] },
    { row: 2, url: 'https://new.test/x', original_url: urls[1] },
    rows[2],
  ]);
  expect(() => rewriteOrigins(rows, [parseRewrite('c.test=new.test')])).toThrow('no URL');
  expect(() => parseRewrite('a.test/blog=new.test')).toThrow('must be OLD=NEW');
});
