import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { EntryUrlParser } from './entry-urls.ts';
import { OTHER_VARIANT, Seen, SeenSet } from '../state/seen-set.ts';
import { Scope } from '@mapmill/urls';

const site = new URL('http://s.test');
const scope = new Scope(site, { includeSubdomains: true, hostAliases: [] });
const fragments = [
  '/',
  '//',
  '.',
  '..',
  '%2e',
  '%2E',
  '%',
  '%c3%a9',
  'é',
  ' ',
  '\\',
  '\t',
  '?',
  '#',
  '#/',
  '#!',
  '&',
  '&amp;',
  'amp;',
  '@',
  ':',
  '^',
  '|',
  "'",
  'a',
  'B',
];
const locs = fc
  .tuple(
    fc.constantFrom(
      'http://s.test',
      'http://s.test/',
      'HTTPS://www.S.test:443/',
      '/',
      '//b.s.test/',
    ),
    fc.array(fc.oneof(fc.constantFrom(...fragments), fc.string({ maxLength: 2 })), {
      maxLength: 8,
    }),
  )
  .map(([start, rest]) => start + rest.join(''));
const runs = { seed: 20270101, numRuns: 10_000 };

test('EntryUrlParser serialises like the URL standard, and is idempotent', async () => {
  await fc.assert(
    fc.property(locs, (loc) => {
      const parser = new EntryUrlParser(scope);
      const toHref = ({ origin, path, search, route }) => origin + path + search + route;
      const first = parser.parse(loc, site);
      if (typeof first === 'string') return;
      const href = toHref(first);
      expect(new URL(href)).toMatchObject({ href, pathname: first.path });
      expect(toHref(parser.parse(href, site))).toBe(href);
    }),
    runs,
  );
});

test('SeenSet distinguishes 200,000 similar URLs, and recognises their variants', () => {
  const seen = new SeenSet();
  const pages = Array.from({ length: 200_000 }, (_, index) => `http://s.test/p/${index}`);
  expect(new Set(pages.map((page) => seen.add(page, Seen.LISTED)))).toEqual(new Set([0]));
  expect(new Set(pages.map((page) => seen.get(`${page}/`)))).toEqual(
    new Set([Seen.LISTED | OTHER_VARIANT]),
  );
});
