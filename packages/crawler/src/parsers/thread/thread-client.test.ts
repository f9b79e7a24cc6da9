import { expect, test } from 'vitest';
import { SitemapParser } from '../sitemap/sitemap-parser.ts';
import { parseSitemapInput, unpackEntries } from './messages.ts';
import { ParserThread } from './thread-client.ts';

const options = { strictDetection: false, checksProtocol: true };
const base = 'https://a.test/feed';
const renderItem = (name) =>
  `<item><title>Café ${name}</title><link>https://click.test/${name}</link><guid>https://a.test/${name}</guid><pubDate>2026-08-01</pubDate></item>`;
const renderEntry = (path) =>
  `<url><loc>${path}</loc><changefreq></changefreq><xhtml:link rel="alternate" hreflang="de" href="${path}"/><xhtml:link hreflang="fr" href="/fr${path}"/></url>`;

test.each([
  [`<rss><channel>${renderItem('a')}<it`, `em></item>${renderItem('b')}</channel></rss>`],
  [`<urlset>${renderEntry('/a')}<url><loc>/b`, `</loc></url>${renderEntry('/c')}</urlset>`],
])(
  'the parser thread continues a document with the same results as the main thread',
  async (start, rest) => {
    const thread = new ParserThread();
    await expect.poll(() => thread.isAvailable).toBe(true);
    const parser = new SitemapParser({ ...options, base: new URL(base) });
    parseSitemapInput(parser, start);
    thread.send({ type: 'open', id: 1, options, base, history: [start] });

    for (const input of [rest, { isInputComplete: true }]) {
      const packed = await thread.request({ type: 'parse', id: 1, input });
      const expected = parseSitemapInput(parser, input);
      expect({ ...packed, pages: unpackEntries(packed.pages) }).toEqual(expected);
      expect(expected.pages.length > 0).toBe(input === rest);
    }
  },
);
