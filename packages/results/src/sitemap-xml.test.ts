import { expect, test } from 'vitest';
import { generateSitemapFiles, SitemapTooLargeError, generateSitemapXml } from './sitemap-xml.ts';

const buildLink = (path, more = {}) => ({
  url: `https://a.example${path}`,
  source: 'sitemap',
  ...more,
});
const buildLinks = (count, padding = '') =>
  Array.from({ length: count }, (_, page) => buildLink(`/${page}${padding}`));
const generateEntries = async (...links) =>
  (await Array.fromAsync(generateSitemapXml([links]))).join('').split('\n').slice(2, -2);

async function generateFiles(batches) {
  const files = {};
  for await (const { name, text } of generateSitemapFiles(
    batches,
    () => 'https://a.example/maps/',
  )) {
    files[name] = (files[name] ?? '') + text;
  }
  return files;
}

test('loc is a valid URI, escaped for XML', async () => {
  expect(await generateEntries(buildLink("/a|b/100%/[é]?x=1&y='%20'#/r#s"))).toEqual([
    '<url><loc>https://a.example/a%7Cb/100%25/%5B%C3%A9%5D?x=1&amp;y=&apos;%20&apos;#/r%23s</loc></url>',
  ]);
});

test.for([
  ['2026-08-01', '2026-08-01'],
  ['2026-08-01T10:00+0200', '2026-08-01T10:00:00+02:00'],
  ['2026-08-01 10:00:05.5', '2026-08-01T10:00:05.5Z'],
  ['2026-08', undefined],
  ['2026-13-45', undefined],
])('lastmod %s is written as %s', async ([lastmod, expected]) => {
  const [entry] = await generateEntries(buildLink('/', { lastmod }));
  expect(/<lastmod>(.*)<\/lastmod>/.exec(entry)?.[1]).toBe(expected);
});

test('omits non-indexable pages, but keeps pages with a transient error', async () => {
  const entries = await generateEntries(
    buildLink('/dead', { status_code: 404 }),
    buildLink('/moved', { status_code: 301, redirects_to: 'https://a.example/' }),
    buildLink('/hidden', { status_code: 200, noindex: true }),
    buildLink('/copy', { status_code: 200, canonical: 'https://a.example/' }),
    buildLink(`/${'long'.repeat(512)}`),
    buildLink('/busy', { status_code: 503, changefreq: 'daily', priority: 0 }),
  );
  expect(entries).toEqual([
    '<url><loc>https://a.example/busy</loc><changefreq>daily</changefreq><priority>0</priority></url>',
  ]);
});

test('writes the target of a redirect to a URL variant, unless it is noindex', async () => {
  const buildRedirect = (path, fields = {}) =>
    buildLink(path, { status_code: 301, redirects_to: `https://a.example${path}/`, ...fields });
  expect(
    await generateEntries(buildRedirect('/docs'), buildRedirect('/hidden', { noindex: true })),
  ).toEqual(['<url><loc>https://a.example/docs/</loc></url>']);
});

test('writes one file for 50,000 URLs, and an index for 50,001', async () => {
  expect(Object.keys(await generateFiles([buildLinks(50_000)]))).toEqual(['sitemap-1.xml']);
  const files = await generateFiles([buildLinks(50_000), [buildLink('/last')]]);
  expect(Object.keys(files)).toEqual(['sitemap-1.xml', 'sitemap-2.xml', 'sitemap.xml']);
  expect(files['sitemap-2.xml']).toMatch(/^<\?xml .*\n<urlset .*\n<url>.*\/last.*\n<\/urlset>\n$/);
  expect(files['sitemap.xml']).toContain(
    '<sitemap><loc>https://a.example/maps/sitemap-2.xml</loc></sitemap>',
  );
});

test('no file is over 50 MiB', async () => {
  const files = await generateFiles([buildLinks(27_000, '-'.repeat(2000))]);
  expect(Object.keys(files)).toHaveLength(3);
  expect(50 * 2 ** 20 - Buffer.byteLength(files['sitemap-1.xml'])).toSatisfy(
    (freeBytes) => freeBytes >= 0 && freeBytes < 2100,
  );
});

test('generateSitemapXml closes the document before it throws on overflow', async () => {
  let text = '';
  const write = async () => {
    for await (const chunk of generateSitemapXml([buildLinks(50_001)])) text += chunk;
  };
  await expect(write()).rejects.toThrow(SitemapTooLargeError);
  expect(text.slice(-60)).toMatch(/49999<\/loc><\/url>\n<\/urlset>\n$/);
});
