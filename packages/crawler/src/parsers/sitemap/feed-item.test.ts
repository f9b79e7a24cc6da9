import { expect, test } from 'vitest';
import { A, getLocs, parseText, renderRss, renderUrl, renderUrlset } from './test-documents.ts';

test('reads titles and dates from feeds and news', async () => {
  const item = `<title>A <b>bold</b> one</title><link>${A}</link><pubDate>then</pubDate>`;
  expect((await parseText(renderRss(item))).pages).toMatchObject([
    { title: 'A bold one', lastmod: 'then' },
  ]);
  const news = renderUrl(
    A,
    '<image:image><image:title>No</image:title></image:image><news:news><news:title>Yes</news:title></news:news>',
  );
  expect((await parseText(renderUrlset(news))).pages).toMatchObject([{ title: 'Yes' }]);
});

test('resolves the links of a feed', async () => {
  const atom = `<feed xml:base="2026/"><link rel="next" href="?p=2"/>
    <entry xml:base="03/"><link rel="next" href="/no"/><link href="a"/></entry>
    <entry><link xml:base="/x/" href="b"/></entry><entry><link href="c" hreflang="de"/></entry></feed>`;
  expect(await parseText(atom)).toMatchObject({
    nextPage: 'http://s.test/log/2026/?p=2',
    pages: [
      { loc: 'http://s.test/log/2026/03/a' },
      { loc: 'http://s.test/x/b' },
      { loc: 'http://s.test/log/2026/c', lang: 'de' },
    ],
  });
  expect(getLocs(await parseText(renderRss('<link>../a</link>', '<link>s.test/a</link>')))).toEqual(
    [A, A],
  );
});

test("returns an item's other URLs as fallbacks for a click tracker", async () => {
  const trackerUrl = 'http://click.test/1';
  const link = `<link>${trackerUrl}</link>`;
  const { pages } = await parseText(
    renderRss(
      `${link}<feedburner:origLink>${A}</feedburner:origLink>`,
      `${link}<guid>${A}</guid>`,
      `${link}<guid isPermaLink="false">${A}</guid>`,
    ),
  );
  expect(pages.map(({ loc, fallbacks = [] }) => [loc, ...fallbacks])).toEqual([
    [A, trackerUrl],
    [trackerUrl, A],
    [trackerUrl],
  ]);
});

test.each([
  ['item', '<title>Tea &amp;amp; cake&amp;#8217;s</title>', 'Tea & cake’s'],
  ['item', '<title><![CDATA[<em>AT&T</em> &hellip; R&D]]></title>', 'AT&T … R&D'],
  ['item', '<title>The &lt;div&gt; element</title>', 'The <div> element'],
  ['entry', '<title type="html">&lt;em&gt;a&lt;/em&gt; &amp;lt; b</title>', 'a < b'],
  ['entry', '<title>Write &amp;amp; for &amp;</title>', 'Write &amp; for &'],
])('unescapes the title of an %s: %s', async (name, title, expected) => {
  const { pages } = await parseText(`<feed><${name}>${title}<link>${A}</link></${name}></feed>`);
  expect(pages).toMatchObject([{ title: expected }]);
});
