import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileRules } from './robots-rules.ts';

const SITE = 'https://site.test';
const compileText = (text) => compileRules({ isUnreachable: false, text }, 'mapmill/1');
const allows = (text, path) => compileText(text).allows(new URL(SITE + path).href);

test.each([
  ['/*?filter[', '/shoes?filter[size]=9', '/shoes?filter=9'],
  ['/*?filter[', '/shoes?filter%5bsize%5d=9', '/filter['],
  ['/*%7C', '/red|blue', '/red'],
  ["/*?q=it's", "/find?q=it's", '/find?q=its'],
  ['/my files', '/my%20files/a', '/my'],
  ['/ツ', '/%e3%83%84', '/%E3%83%85'],
  ['/%62%61%7A', '/baz', '/Baz'],
  ['/star-%2A.html', '/star-*.html', '/star-x.html'],
  ['/price-%24', '/price-$', '/price-'],
  ['/a$b', '/a$b', '/a'],
  ['/*?', '/what?x', '/what%3F'],
  ['/a/b', '/a/b', '/a%2Fb'],
  ['/*.php$', '/a.php/b.php', '/a.php/b'],
  ['/ab*b$', '/abb', '/ab'],
  ['/app$', '/app#/route', '/app/'],
  ['/old # since the move', '/old', '/new'],
  ['/', '/a', '/robots.txt'],
])('Disallow: %s matches %s but not %s', (pattern, disallowed, allowed) => {
  const text = `User-agent: *\nDisallow: ${pattern}`;
  expect([allows(text, disallowed), allows(text, allowed)]).toEqual([false, true]);
});

test.each(
  Object.entries({
    'a Sitemap line among its User-agent lines':
      'User-agent: *\nSitemap: /s.xml\nUser-agent: x\nDisallow: /a',
    'a second part': 'User-agent: mapmill\nDisallow: /c\n\nUser-agent: mapmill\nDisallow: /a',
    'a version after its product token':
      'USER-AGENT : MapMill/2 (x)\rdisallow:/a\rUser-agent: *\rDisallow: /',
    'no colons': 'User-agent *\nDisallow /a # private\nDisallow /b or not',
    'misspelt keys': 'useragent: x\nDisallow: /b\nUser agent: *\nDissallow: /\nAllow: /b',
    'rules before it': 'Disallow: /b\nUser-agent: *\nDisallow: /a',
    'an empty rule': 'User-agent: *\nDisallow:\nDisallow: /a\nUser-agent: x\nDisallow: /',
  }),
)('reads a group with %s', (_name, text) => {
  expect([allows(text, '/a'), allows(text, '/b')]).toEqual([false, true]);
});

test('Crawl-delay applies to the preceding user agents, and does not end their group', () => {
  const own = compileText('User-agent: mapmill\nCrawl-delay: 1.5\n\nUser-agent: x\nDisallow: /a');
  const other = compileText('User-agent: x\nCrawl-delay: 1.5\n\nUser-agent: *\nDisallow: /a');
  expect([own.allows(`${SITE}/a`), own.crawlDelayMs]).toEqual([false, 1500]);
  expect([other.allows(`${SITE}/a`), other.crawlDelayMs]).toEqual([false, 0]);
});

test.each([
  'AcmeBot',
  'AcmeBot/1.0 (compatible; OtherBot/2.1)',
  'Mozilla/5.0 (compatible; Linux x86_64) AcmeBot/1.0',
  'Mozilla/5.0 (Linux; AcmeBot/1.0; +https://acme.test)',
  'Mozilla/5.0 (X11) Gecko/2010 Ubuntu/10.04 Firefox/3.6 AcmeBot/1.0',
  'AcmeBot/1.0 (+https://acme.test/bot) libcurl/8',
  'Mozilla/5.0 (compatible; AcmeBot/1.0; +https://acme.test)',
  'Mozilla/5.0 (X11; Linux x86_64) AcmeBot/1.0',
  'Mozilla/5.0 (X11) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0 Safari/537.36 AcmeBot/1.0',
  'Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko); compatible; AcmeBot/1.1',
])('extracts the product token of %s', (userAgent) => {
  const file = { isUnreachable: false, text: 'User-agent: acmebot\nDisallow: /' };
  expect(compileRules(file, userAgent).allows(`${SITE}/a`)).toBe(false);
});

test.each(['mapmill*', 'mapmill/2', 'Mapmill (all versions)'])(
  'User-agent: %s matches mapmill',
  (name) => {
    expect(allows(`User-agent: ${name}\nDisallow: /`, '/a')).toBe(false);
  },
);

test('an empty group for the user agent overrides the * group', () => {
  expect(allows('User-agent: *\nDisallow: /\nUser-agent: mapmill', '/a')).toBe(true);
});

test('matches like a linear scan of all rules', async () => {
  const createStringArbitrary = (...units) =>
    fc.string({ unit: fc.constantFrom(...units), maxLength: 5 });
  const rule = fc.record({
    key: fc.constantFrom('Allow', 'Disallow'),
    pattern: fc
      .tuple(createStringArbitrary('a', 'b', '/', '*'), fc.constantFrom('', '$'))
      .map((p) => `/${p.join('')}`),
  });
  await fc.assert(
    fc.property(
      fc.array(rule, { maxLength: 12 }),
      createStringArbitrary('a', 'b', '/'),
      (rules, rest) => {
        const [winner] = rules
          .filter(({ pattern }) => new RegExp(`^${pattern.replaceAll('*', '.*')}`).test(`/${rest}`))
          .toSorted((a, b) => b.pattern.length - a.pattern.length || a.key.localeCompare(b.key));
        const lines = rules.map(({ key, pattern }) => `${key}: ${pattern}`);
        const text = ['User-agent: *', ...lines].join('\n');
        expect(allows(text, `/${rest}`)).toBe(winner?.key !== 'Disallow');
      },
    ),
    { seed: 9309, numRuns: 3000 },
  );
});

test('the user agent Googlebot uses its own group, not that of Googlebot-Image', () => {
  const text =
    'User-agent: *\nUser-agent: Googlebot-Image\nDisallow: /\nUser-agent: googlebot\nDisallow: /a';
  const rules = compileRules({ isUnreachable: false, text }, 'Googlebot');
  expect([rules.allows(`${SITE}/a`), rules.allows(`${SITE}/b`)]).toEqual([false, true]);
});
