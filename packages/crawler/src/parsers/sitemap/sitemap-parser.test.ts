import { expect, test } from 'vitest';
import {
  A,
  B,
  DOCUMENTS,
  getLocs,
  parse,
  parseText,
  renderRss,
  split,
  renderUrl,
  renderUrlset,
} from './test-documents.ts';

test.each(Object.entries(DOCUMENTS))(
  'reads a document with %s, in one chunk or byte by byte',
  async (_name, text) => {
    const expected = await parseText(text);
    expect(getLocs(expected)).toEqual([A, B]);
    expect(expected).toMatchObject({ isComplete: true, lostEntries: 0 });
    // The padding exceeds the bytes that are buffered for encoding detection.
    const bytes = Buffer.from(`${'\n'.repeat(1024)}${text}`);
    expect(await parse([...bytes].map((byte) => Buffer.of(byte)))).toEqual(expected);
  },
);

test.each([
  '',
  'Not found',
  '{"error":"http://s.test/"}',
  '<html><body>\nhttp://s.test/a\n<svg><metadata><rdf:RDF></rdf:RDF></metadata></svg></body></html>',
  `<html><script type="application/json">{"sample":"${renderUrl(A)}"}</script>`,
  `<html><TEXTAREA>${renderUrlset()}</textarea>`,
  '<?xml version="1.0"?><Error><Code>NoSuchKey</Code></Error>',
  `User-agent: *\nSitemap: ${A}`,
])('%j is not a sitemap', async (text) => {
  expect(await parseText(text)).toMatchObject({ format: null, pages: [], isComplete: false });
});

test.each([
  '<html><meta name="description" content="How to write a <urlset> by hand">',
  `<div title="${renderUrl(A)}">`,
  '<p>Start with <urlset>, then add <url><loc>your address</loc></url>.',
  `<html><pre>${renderUrlset()}</pre>`,
  `<body><code>${renderUrlset()}</code>`,
  '<title>The <rss> element</title>',
])('the page %j only mentions a sitemap', async (text) => {
  expect((await parseText(text, { strictDetection: true })).format).toBeNull();
});

test.each(['a page around it', 'a notice in plain text first', 'a CSV', 'an Atom feed'])(
  'strict detection still finds a document with %s',
  async (name) => {
    expect(getLocs(await parseText(DOCUMENTS[name], { strictDetection: true }))).toEqual([A, B]);
  },
);

test('a list keeps the commas in its URLs, and a CSV row with an extra comma is reported', async () => {
  const commas = ['http://s.test/news,12.html', 'http://s.test/@52.5,13.4,9z'];
  expect(getLocs(await parseText(commas.join('\n')))).toEqual(commas);
  expect(await parseText(`url,lastmod\n${A},2026\n${commas[0]},2026`)).toMatchObject({
    pages: [{ loc: A, lastmod: '2026' }, {}],
    lostEntries: 1,
  });
});

const LONG = 'long & '.repeat(30_000);
const manyUrls = Array.from({ length: 3000 }, (_, index) => `${A}?n=${index}&x`);

test.each(
  Object.entries({
    'closed entries': renderUrlset(manyUrls.map((loc) => renderUrl(loc)).join('')),
    'entries left unclosed': renderUrlset(manyUrls.map((loc) => `<url><loc>${loc}</loc>`).join('')),
    'a <br> after each entry': renderUrlset(
      manyUrls.map((loc) => `${renderUrl(loc)}<br>`).join(''),
    ),
    'CDATA left unclosed in each': renderUrlset(
      manyUrls.map((loc) => renderUrl(`<![CDATA[${loc}`)).join(''),
    ),
    'a long comment, value, text and CDATA': renderRss(
      `<!-- <item><link>/no</link>${LONG} --><a b="${LONG}"/><c>${LONG}</c><d><![CDATA[${LONG}]]></d>`,
      ...manyUrls.map((loc) => `<link>${loc}</link>`),
    ),
    'all on one line': manyUrls.join(' '.repeat(50)),
  }),
)('reads a long document of %s', async (_name, text) => {
  const bytes = Buffer.from(text);
  const offsets = Array.from({ length: bytes.length / 997 }, (_, index) => index * 997);
  for (const result of [await parse([bytes]), await parse(split(bytes, offsets))]) {
    expect(getLocs(result)).toEqual(manyUrls);
    expect(result).toMatchObject({ isComplete: true, lostEntries: 0 });
  }
});
