import zlib, { gzipSync as gzip } from 'node:zlib';
import { expect, test } from 'vitest';
import { buildPageUrls, buildUrlset } from '../support/site.ts';
import { AB, SITE, at, resetAfter, respondInSequence, mapWeb, withSitemap } from './web.ts';

const xml = buildUrlset(AB);
const withContentEncoding = (coding, body) => ({ headers: { 'content-encoding': coding }, body });
const encodeUtf16 = (text) => Buffer.from(text, 'utf16le');
const gzipWithFileName = Buffer.concat([
  gzip(xml).subarray(0, 10),
  Buffer.from('map.xml\0'),
  gzip(xml).subarray(10),
]).fill(8, 3, 4);

test.each(
  Object.entries({
    brotli: withContentEncoding('br', zlib.brotliCompressSync(xml)),
    'gzip inside brotli': withContentEncoding('br', zlib.brotliCompressSync(gzip(xml))),
    deflate: withContentEncoding('deflate', zlib.deflateSync(xml)),
    'deflate without its header': withContentEncoding('deflate', zlib.deflateRawSync(xml)),
    zstd: withContentEncoding('zstd', zlib.zstdCompressSync(xml)),
    'plain text declared as gzip': withContentEncoding('gzip', xml),
    'plain text declared as brotli': withContentEncoding('br', xml),
    'an unknown Content-Encoding': withContentEncoding('UTF-8', xml),
    'gzip in two members': Buffer.concat([gzip(xml.slice(0, 150)), gzip(xml.slice(150))]),
    'gzip with a file name': gzipWithFileName,
    'gzip after a stray blank line': Buffer.concat([Buffer.from('\r\n'), gzip(xml)]),
    'gzip before padding': Buffer.concat([gzip(xml), Buffer.alloc(512)]),
    'gzip before a comment': Buffer.concat([gzip(xml), Buffer.from('<!-- served from cache -->')]),
    'gzip without its trailer': gzip(xml).subarray(0, -8),
    'UTF-16 LE': encodeUtf16(`\uFEFF${xml}`),
    'UTF-16 BE in gzip': gzip(encodeUtf16(`\uFEFF${xml}`).swap16()),
    'UTF-16 without a byte order mark': encodeUtf16(xml),
    'a text list in UTF-16': encodeUtf16(`\uFEFF${AB.join('\r\n')}`),
    'UTF-8 declared as UTF-16': xml.replace('UTF-8', 'utf-16'),
    'an unknown encoding': xml.replace('UTF-8', 'utf8mb4'),
    'two byte order marks': `\uFEFF\uFEFF${xml}`,
    'status 404': { status: 404, body: xml },
    'status 500': { status: 500, body: xml },
    'a Content-Length that is too large': {
      headers: { 'content-length': 9999, connection: 'close' },
      body: xml,
    },
  }),
)('reads a sitemap sent as %s', async (_name, body) => {
  expect(await mapWeb(withSitemap(body))).toMatchObject({
    urls: AB,
    warnings: [],
    truncated: false,
  });
});

const accented = buildUrlset(at('/café'));
const encodeLatin1 = (text) => Buffer.from(text, 'latin1');
const withCharset = (name, body) => ({
  headers: { 'content-type': `text/xml; charset=${name}` },
  body,
});

test.each(
  Object.entries({
    'its declaration': encodeLatin1(accented.replace('UTF-8', 'ISO-8859-1')),
    'its declaration after blank lines': encodeLatin1(
      `\r\n\n ${accented.replace('UTF-8', 'ISO-8859-1')}`,
    ),
    'its declaration over the header': withCharset('ISO-8859-1', accented),
    'the header, if it has no declaration': withCharset(
      'windows-1252',
      encodeLatin1(accented.replace(/<\?.*?>/, '')),
    ),
  }),
)("takes a document's encoding from %s", async (_name, body) => {
  expect((await mapWeb(withSitemap(body))).urls).toEqual(at('/caf%C3%A9'));
});

const buildHomePage = (type, body) => ({ '/': { headers: { 'content-type': type }, body } });
const buildMetaPage = (name) => `<html><meta charset="${name}"><a href="/café">Café</a>`;

test.each(
  Object.entries({
    'the header over a stale <meta>': buildHomePage(
      'text/html; charset=utf-8',
      buildMetaPage('iso-8859-1'),
    ),
    'a byte order mark over the header': buildHomePage(
      'text/html; charset=latin1',
      `\uFEFF${buildMetaPage('latin1')}`,
    ),
    '<meta>, if the header names none that exists': buildHomePage(
      'text/html; charset=none',
      encodeLatin1(buildMetaPage('latin1')),
    ),
  }),
)("takes a page's encoding from %s", async (_name, routes) => {
  expect((await mapWeb(routes)).urls).toEqual(at('/caf%C3%A9'));
});

test('warns about the declared encoding, and omits the undecodable URL', async () => {
  const { urls, warnings } = await mapWeb(
    withSitemap(encodeLatin1(buildUrlset(at('/café', '/a')))),
  );
  expect(urls).toEqual(at('/a'));
  expect(warnings).toEqual([expect.stringContaining('declared encoding')]);
});

test.each(['/café', '/каталог', '/日本語'])(
  'reports entries_garbled when %s is UTF-8 declared as Latin-1',
  async (path) => {
    const result = await mapWeb(withSitemap(withCharset('ISO-8859-1', at(path, '/a').join('\n'))));
    expect(result.diagnostics).toMatchObject([{ code: 'entries_garbled', count: 1 }]);
    expect(result.warnings).toEqual([expect.stringContaining('UTF-8 text as Latin-1')]);
  },
);

test('does not report entries_garbled for valid accented paths', async () => {
  const paths = ['/l’été–à-Paris', '/SÃO-PAULO', '/straße’s', '/café™', '/%C3%83%C2%A9'];
  expect(await mapWeb(withSitemap(buildUrlset(at(...paths))))).toMatchObject({
    total: 5,
    codes: [],
  });
});

test('lists the entries of a truncated gzip file, and reports sitemap_cut_off', async () => {
  const pages = buildPageUrls(SITE, 5000);
  const compressed = gzip(buildUrlset(pages));
  const result = await mapWeb(withSitemap(compressed.subarray(0, compressed.length / 2)));
  expect(result.urls.length).toBeGreaterThan(1000);
  expect(result.urls).toEqual(pages.slice(0, result.urls.length));
  expect(result).toMatchObject({ truncated_by: 'error', codes: ['sitemap_cut_off'] });
});

test('reports sitemap_cut_off for a wrong gzip checksum', async () => {
  const body = gzip(xml);
  body[body.length - 6] ^= 1;
  expect(await mapWeb(withSitemap(body))).toMatchObject({
    truncated_by: 'error',
    codes: ['sitemap_cut_off'],
  });
});

test('retries a sitemap after a reset, and lists and counts each entry once', async () => {
  const body = buildUrlset(['None', ...buildPageUrls(SITE, 3000)]);
  const result = await mapWeb(
    withSitemap(respondInSequence(resetAfter(body.slice(0, 50_000)), body)),
  );
  expect(result).toMatchObject({
    urls: buildPageUrls(SITE, 3000),
    truncated: false,
    diagnostics: [{ code: 'entries_invalid', count: 1 }],
    sitemap_details: [{ entries: 3001, outcome: 'read' }],
  });
});

test('omits the partial last line of a text sitemap after a reset', async () => {
  const result = await mapWeb(withSitemap(resetAfter(`${AB.join('\n')}\n${SITE}/catal`)));
  expect(result).toMatchObject({
    urls: AB,
    truncated_by: 'error',
    sitemap_details: [{ outcome: 'partial' }],
  });
});

test('treats an unrequested 206 response as a truncated sitemap', async () => {
  const body = `${AB.join('\n')}\n${SITE}/catal`;
  const headers = { 'content-range': `bytes 0-${body.length - 1}/9999` };
  expect(await mapWeb(withSitemap({ status: 206, headers, body }))).toMatchObject({
    urls: AB,
    truncated_by: 'error',
  });
});

test('trims zero-width characters from URLs', async () => {
  const body = buildUrlset([`\u200B${AB[0]}`, `${AB[1]}\u200E`]);
  expect(await mapWeb(withSitemap(body))).toMatchObject({ urls: AB, warnings: [] });
});
