// Documents and helpers for the tests in this directory.
import type { Entry } from '../../model/entry.ts';
import { BodyText } from '../body/body-text.ts';
import { SitemapParser, type SitemapParserOptions } from './sitemap-parser.ts';

export async function parse(chunks: Buffer[], options?: Partial<SitemapParserOptions>) {
  const queue = chunks.filter((chunk) => chunk.length > 0);
  const body = new BodyText({ headers: {}, read: async () => queue.shift() }, 2_000_000);
  const parser = new SitemapParser({
    base: new URL('http://s.test/log/feed'),
    strictDetection: false,
    checksProtocol: false,
    ...options,
  });
  for await (const text of body) parser.write(text);
  const isComplete = parser.end(!body.error);
  const { format, nextPage, lostEntries, violations } = parser;
  return { isComplete, format, nextPage, lostEntries, violations, ...parser.take() };
}

export const parseText = (text: string, options?: Partial<SitemapParserOptions>) =>
  parse([Buffer.from(text)], options);
export const getLocs = ({ pages }: { pages: Entry[] }) => pages.map((entry) => entry.loc);

export const [A, B] = ['http://s.test/a', 'http://s.test/é'];
export const renderUrl = (loc: string, more = '') => `<url><loc>${loc}</loc>${more}</url>`;
export const renderUrlset = (inside = renderUrl(A) + renderUrl(B)) =>
  `<?xml version="1.0"?>\n<urlset xmlns="x">${inside}</urlset>`;
export const renderRss = (...items: string[]) =>
  `<rss><channel><link>http://s.test/</link><image><url>/i.png</url></image>${items.map((item) => `<item>${item}</item>`).join('')}</channel></rss>`;

/** Each of these lists exactly `A` and `B`. */
export const DOCUMENTS = {
  'a stylesheet, a DOCTYPE and comments': `<?xml version="1.0"?><?xml-stylesheet href="a.xsl"?><!DOCTYPE urlset [<!ELEMENT a ANY>]><!-- <rss> -->\n<urlset>${renderUrl(A)}<!-- ${renderUrl('/old')} -->${renderUrl(B)}</urlset>`,
  'a notice in plain text first': `Deprecated: x < y & z in /var/www/a.php\n${renderUrlset()}`,
  'a notice with a URL first': `Warning: see\nhttps://php.test/manual\n${renderUrlset()}`,
  'a notice between entries': renderUrlset(
    `${renderUrl(A)}<br />\n<b>Notice</b>: oops<br>${renderUrl(B)}`,
  ),
  'a page around it': `<!doctype html><html><body><p>Hi${renderUrlset()}</body></html>`,
  'a script before it': `<script>x = '${renderUrl('/no')}'</script><script src="a" />${renderUrlset()}`,
  'a script after it': `${renderUrlset()}<script>if (a<b) c()</script><!-- cached`,
  'upper-case tags': renderUrlset().replace(/<\/?\w+/g, (tag) => tag.toUpperCase()),
  'two documents in one': renderUrlset(renderUrl(A)) + renderUrlset(renderUrl(B)),
  'no root': renderUrl(A) + renderUrl(B),
  'no url elements': renderUrlset(`<loc>${A}</loc><loc>${B}</loc>`),
  'url elements left unclosed': renderUrlset(`<url><loc>${A}</loc><url><loc>${B}</loc>`),
  'loc elements left unclosed': renderUrlset(
    `<url><loc>${A}<lastmod>2026</lastmod></url><url><loc>${B}</url>`,
  ),
  'a misspelt closing tag': renderUrlset(`<url><loc>${A}</lco></url>${renderUrl(B)}`),
  'an image and its entry left unclosed': renderUrlset(
    `<url><loc>${A}</loc><image:image>${renderUrl(B)}`,
  ),
  'URLs that are not pages': renderUrlset(
    renderUrl(A, '<image><loc>/1</loc></image><image:loc>/2</image:loc><xhtml:link href="/3"/>') +
      renderUrl(B, '<video><url>/4</url></video>'),
  ),
  'entities and CDATA': renderUrlset(
    renderUrl('http:&#x2F;&#47;s.test/<![CDATA[a]]>') + renderUrl('\n http://s.test/&eacute; '),
  ),
  'stray characters': renderUrlset(renderUrl(A, '<x>a < b & \u0001</x>') + renderUrl(B)),
  'a URL broken over lines': renderUrlset(renderUrl('http://s.test/\r\n    a') + renderUrl(B)),
  'a comment that ends in three dashes': renderUrlset(
    `<!--- a --->${renderUrl(A)}<!-- ${renderUrl('/old')} -->${renderUrl(B)}`,
  ),
  'a last comment that ends in seven dashes': renderUrlset(
    `${renderUrl(A)}<!------- b ------->${renderUrl(B)}`,
  ),
  'a comment that ends in --!>': renderUrlset(
    `<!-- a --!>${renderUrl(A, '<x>1--2</x>')}${renderUrl(B)}`,
  ),
  'CDATA left unclosed before another': renderUrlset(
    renderUrl(`<![CDATA[${A}`) + renderUrl(`<![CDATA[${B}]]>`),
  ),
  'all CDATA left unclosed': renderUrlset(
    renderUrl(A, '<x><![CDATA[<b>a</x>') + renderUrl(B, '<x><![CDATA[b</x>'),
  ),
  'markup within CDATA': renderUrlset(
    renderUrl(A, `<x><![CDATA[${renderUrl('/no')}]]></x>`) + renderUrl(B),
  ),
  'HTML in CDATA that is named like its element': `<feed><entry><summary><![CDATA[<summary>a</summary><br>]]></summary><link href="${A}"/></entry><entry><link href="${B}"/></entry></feed>`,
  'a quote left unclosed before another': renderUrlset(
    renderUrl(A, '<x:link href="/de />') + renderUrl(B, '<x:link href="http://s.test/fr"/>'),
  ),
  'a quote left unclosed before one in text': renderUrlset(
    renderUrl(A, '<x a="1>') + renderUrl(B, '<y>12" disc</y>'),
  ),
  "its root's quote left unclosed": renderUrlset().replace('"x"', "'x"),
  'an Atom link whose quote is left unclosed': `<feed><entry><link href="${A}/></entry><entry><link href='${B}'/></entry></feed>`,
  'an entry that is truncated within a tag': renderUrlset(
    `<url><loc>${A}</loc><lastm\n${renderUrl(B)}`,
  ),
  'an RSS feed': renderRss(
    `<atom:link rel="self" href="/s"/><link>${A}</link><description><p>x<br></description>`,
    `<guid>${B}</guid>`,
    '<guid>17</guid>',
  ),
  'an RDF feed': `<rdf:RDF><channel><link>/</link></channel><item><link>${A}</link></item><item rdf:about="${B}"/></rdf:RDF>`,
  'an Atom feed': `<feed><link href="/"/><entry><source><link href="/s"/></source><link rel="edit" href="/e"/><link href="${A}"/><link href="/2"/></entry><entry><link rel="alternate" href="${B}"/></entry></feed>`,
  'a feed item that is truncated in its description': renderRss(
    `<link>${A}</link><description><p>Some te<item><link>${B}</link>`,
  ),
  'a feed item that is truncated in CDATA': renderRss(
    `<link>${A}</link><description><![CDATA[te<item><link>${B}</link><description><![CDATA[b]]></description>`,
  ),
  'a feed item that is truncated in its only CDATA': renderRss(
    `<link>${A}</link><description><![CDATA[te<item><link>${B}</link>`,
  ),
  'a quoted value that ends in =': renderUrlset(
    `<url id="YQ==" ><loc>${A}</loc></url>${renderUrl(B)}`,
  ),
  'a CSV': `url,lastmod\n${A},2026-08-01\n"${B}",\n`,
  'a CSV with the URLs in its second column': `Title;Page URL\r\n"A; ""a""";${A}\r\n;${B}\r\n;\r\n`,
  'a CSV without a header': `${A},2026-08-01,0.5\n${B},B\n`,
  'a CSV of titles without a header': `${A};Tea and cake\n${B};B\n`,
  'a CSV of one column': `sep=,\nURL\n${A}\n${B}`,
  'a text list': `\uFEFF# pages\r\n\r\n  ${A}  \r\n${B}`,
  'a text list from a spreadsheet': `"${A}"\r${B}\t2026-08-01\r`,
  'a text list on one line': `${A} ${B}`,
  'a text list for a browser': `<pre>\n${A}<br>${B}<BR />\n</pre>`,
  'a text list after a notice': `<br />\n<b>Notice</b>: oops<br />\n${A}\n${B}\n`,
};

export function split(bytes: Buffer, positions: number[]) {
  const offsets = [
    0,
    ...positions.map((position) => position % (bytes.length + 1)).sort((a, b) => a - b),
  ];
  return offsets.map((offset, index) => bytes.subarray(offset, offsets[index + 1]));
}
