import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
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

const renderItem = (link) => `<title>T</title><link>${link}</link><description>D</description>`;

test.each(
  Object.entries({
    'a raw < in a URL': renderUrlset(renderUrl(A) + renderUrl('http://s.test/x<y') + renderUrl(B)),
    'a tag in a URL': renderUrlset(
      renderUrl(A) + renderUrl('http://s.test/List<T>/x') + renderUrl(B),
    ),
    'a URL that is truncated': renderUrlset(
      `${renderUrl(A)}<url><loc>http://s.test/ca${renderUrl(B)}`,
    ),
    'an entry without its start': renderUrlset(`${renderUrl(A)}test/c</loc></url>${renderUrl(B)}`),
    'an image that contains an entry': renderUrlset(
      `<url><loc>${A}</loc><image:image>oc><loc>/c</loc></url>${renderUrl(B)}`,
    ),
    'an item that is truncated before its link': renderRss(
      renderItem(A),
      `<title>Bro<item>${renderItem(B)}`,
    ),
    'an item that is truncated in its link': renderRss(
      renderItem(A),
      `<link>http://s.test/ca<item>${renderItem(B)}`,
    ),
    'an item that continues in the middle of the next': renderRss(
      `<link>${A}</link><description>Some${renderItem('/c')}`,
      renderItem(B),
    ),
    'two items in one': renderRss(renderItem(A) + renderItem('/c'), renderItem(B)),
  }),
)('counts the entry that is lost to %s', async (_name, text) => {
  const result = await parseText(text);
  expect([getLocs(result), result.lostEntries]).toEqual([[A, B], 1]);
});

test('a truncated document yields exactly its complete entries', async () => {
  const text = renderUrlset();
  for (let length = 0; length < text.length; length++) {
    const start = text.slice(0, length);
    const result = await parseText(start);
    expect(getLocs(result)).toEqual([A, B].slice(0, start.split('</url>').length - 1));
    expect(result.isComplete).toBe(false);
  }
});

test.each([
  [
    'urlset',
    (loc) =>
      renderUrl(loc, '<x:link href="/de"/><image:image><image:loc>/i</image:loc></image:image>'),
  ],
  ['urlset', (loc) => renderUrl(`<![CDATA[${loc}]]>`, '<lastmod><![CDATA[2026]]></lastmod>')],
  ['rss', (loc) => `<item><title>T</title><link>${loc}</link><a><![CDATA[<p>b]]></a></item>`],
  ['feed', (loc) => `<entry a="b"><author><name>N</name></author><link href="${loc}"/></entry>`],
])(
  'an entry of a %s that is truncated is kept or counted, and its neighbours are kept',
  async (root, renderEntry) => {
    const truncated = renderEntry('http://s.test/broken');
    for (let length = truncated.indexOf('>') + 1; length < truncated.length; length++) {
      const text = `<${root}>${renderEntry(A)}${truncated.slice(0, length)}${renderEntry(B)}</${root}>`;
      const result = await parseText(text);
      const isKept = result.lostEntries === 0;
      // An entry with an empty `loc` is counted as invalid.
      expect(getLocs(result), text).toEqual([
        A,
        ...(isKept ? [expect.stringMatching(/^$|broken$/)] : []),
        B,
      ]);
    }
  },
);

const documents = fc.constantFrom(...Object.values(DOCUMENTS));
const edits = fc.array(
  fc.tuple(
    fc.nat(),
    fc.nat(5),
    fc.oneof(
      fc.string(),
      fc.constantFrom('<', '&', '</url>', '<url>', '<![CDATA[', '<!--', '"', '\0'),
    ),
  ),
  { maxLength: 6 },
);

function applyEdits(bytes, changes) {
  for (const [position, removed, inserted] of changes) {
    const index = position % (bytes.length + 1);
    bytes = Buffer.concat([
      bytes.subarray(0, index),
      Buffer.from(inserted),
      bytes.subarray(index + removed),
    ]);
  }
  return bytes;
}

test('a mutated document gives the same entries however its bytes are split', async () => {
  await fc.assert(
    fc.asyncProperty(
      documents,
      edits,
      fc.array(fc.nat(), { maxLength: 30 }),
      fc.boolean(),
      async (text, changes, positions, isCompressed) => {
        const plain = Buffer.concat([
          Buffer.alloc(1024, '\n'),
          applyEdits(Buffer.from(text), changes),
        ]);
        expect(await parse(split(isCompressed ? gzipSync(plain) : plain, positions))).toEqual(
          await parse([plain]),
        );
      },
    ),
    { seed: 20270101, numRuns: 1500 },
  );
});

test('mutated gzip never throws', async () => {
  await fc.assert(
    fc.asyncProperty(documents, edits, async (text, changes) => {
      await expect(parse([applyEdits(gzipSync(text), changes)])).resolves.toHaveProperty('pages');
    }),
    { seed: 20270101, numRuns: 500 },
  );
});
