import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { SitemapParser } from './sitemap-parser.ts';

const PARSER_COUNT = 8;
const CHUNK_COUNT = 8;

function measureHeapBytes() {
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
  return process.memoryUsage().heapUsed;
}

function createFilledParser(start, unit) {
  const base = new URL('http://s.test/');
  const parser = new SitemapParser({ base, strictDetection: false, checksProtocol: false });
  parser.write(start);
  for (let index = 0; index < CHUNK_COUNT; index++) {
    parser.write(Buffer.from(unit.repeat(60_000 / unit.length)).toString());
    parser.take();
  }
  return parser;
}

test.each([
  ['nesting', '<urlset>', '<a>'],
  ['nesting with attributes', '<urlset>', `<a b="${'c'.repeat(5000)}">`],
  ['URL', '<urlset><url><loc>', 'a&'],
  ['attribute', '<urlset><url a="', 'a&'],
  ['name', '<urlset><', 'a'],
  ['comment', '<urlset><!--', 'a'],
  ['CDATA section', '<urlset><url><loc><![CDATA[', 'a'],
  ['declaration', '<urlset><!', 'a'],
  ['list of translations', '<urlset><url>', '<x:link hreflang="de" href="/a"/>'],
  ['line', 'http://s.test/', 'a'],
])('a parser retains under 400 kB of an unterminated %s', (_name, start, unit) => {
  const before = measureHeapBytes();
  const parsers = Array.from({ length: PARSER_COUNT }, () => createFilledParser(start, unit));
  expect((measureHeapBytes() - before) / parsers.length).toBeLessThan(400_000);
});
