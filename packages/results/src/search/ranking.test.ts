import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Ranking, rankLinks } from './ranking.ts';
import { Search } from './search.ts';
import { isStopWord } from './words.ts';

const SITE = 'https://site.test';
const buildLink = (path, more = {}) => ({ url: SITE + path, source: 'sitemap', ...more });
const getPaths = (links) => links.map(({ url }) => url.slice(SITE.length));
const rankPaths = (search, paths, mode?) =>
  getPaths(
    rankLinks(
      paths.map((path) => buildLink(path)),
      search,
      mode,
    ),
  );

test.for([
  ['proxy', 'proxies'],
  ['class', 'classes'],
  ['cookie', 'cookies'],
  ['index', 'indices'],
  ['shelf', 'shelves'],
  ['analysis', 'analyses'],
  ['api', 'apis'],
])('%s and %s match each other', ([one, many]) => {
  expect(rankPaths(one, ['/other', `/${many}/`])).toEqual([`/${many}/`]);
  expect(rankPaths(many, ['/other', `/${one}.html`])).toEqual([`/${one}.html`]);
});

test('a candidate singular form does not match as a prefix', () => {
  expect(rankPaths('docs news', ['/docker', '/new', '/doc'])).toEqual(['/doc']);
});

test('another inflection matches only if the query contains stop words', () => {
  expect(rankPaths('caching', ['/cache'])).toEqual([]);
  expect(rankPaths('how does caching work?', ['/work-log', '/cache'])).toContain('/cache');
});

test('a rare word outweighs a common one regardless of its position in the query', () => {
  const common = Array.from({ length: 50 }, (_, index) => `/guide/${index}`);
  expect(rankPaths('guide billing', [...common, '/billing/1'])[0]).toBe('/billing/1');
});

test('an exact word match outranks a substring match', () => {
  expect(rankPaths('api', ['/rapid', '/apiary', '/api/keys/list'])).toEqual([
    '/api/keys/list',
    '/apiary',
    '/rapid',
  ]);
  expect(rankPaths('3.1', ['/v/3.10', '/v/1.3.1', '/v/3.1'])[0]).toBe('/v/3.1');
});

test.for([
  ['does it do HTTP/2?', '/http2', '/http-client'],
  ['what is a sign-in link', '/sign_in_link', '/link'],
  ['virtual hosts', '/vhosts', '/ghosts'],
  ['timing', '/pgtimingtest', '/tim'],
  ['create invoice', '/invoice', '/create'],
  ['my own theme', '/theme', '/my-own'],
])('"%s" ranks %s above %s', ([search, better, worse]) => {
  expect(rankPaths(search, [worse, better])[0]).toBe(better);
});

test('stop words do not outweigh a keyword', () => {
  const paths = ['/how-to-get-a-quote', '/advanced/proxies/', '/a/to'];
  expect(rankPaths('How to get a "proxy"?', paths)[0]).toBe('/advanced/proxies/');
});

test('searches titles, descriptions and decoded URLs', () => {
  const links = [
    buildLink('/1', { description: 'Prices in a Café' }),
    buildLink('/2', { title: 'CAFÉ' }),
    buildLink('/caf%C3%A9'),
    buildLink('/%E0%A4'),
  ];
  expect(getPaths(rankLinks(links, 'cafe\u0301'))).toEqual(['/caf%C3%A9', '/2', '/1']);
  expect(
    rankLinks([{ url: 'https://xn--bcher-kva.test/', source: 'page' }], 'bücher'),
  ).toHaveLength(1);
});

test('phrase mode matches one substring, keeps document order and settles at the limit', () => {
  expect(rankPaths('a b', ['/xa%20bx', '/b/a', '/?q=a+b'], 'phrase')).toEqual([
    '/xa%20bx',
    '/?q=a+b',
  ]);
  const ranking = new Ranking({ limit: 1, search: new Search('x', 'phrase') });
  expect(['/x1', '/y'].map((path) => ranking.add(buildLink(path)))).toEqual([true, false]);
  expect([getPaths(ranking.takeReady()), ranking.isSettled]).toEqual([['/x1'], false]);
  ranking.add(buildLink('/x2'));
  expect([ranking.takeReady(), ranking.takeRest(), ranking.isSettled]).toEqual([[], [], true]);
});

test.for([
  [4, ['/a', '/docs/1', '/b', '/docs/2']],
  [3, ['/docs/1', '/docs/2', '/a']],
  [1, ['/docs/1']],
])('preferred links come first only if limit %i would exclude one', ([limit, expected]) => {
  const ranking = new Ranking({ limit, prefersPath: true });
  for (const path of ['/a', '/docs/1', '/b', '/docs/2', '/c'])
    ranking.add(buildLink(path), path.startsWith('/docs'));
  expect(getPaths(ranking.takeRest())).toEqual(expected);
});

test('accepts any query text and returns the links that contain it', async () => {
  const text = fc.string({
    unit: fc.constantFrom('𠮷', '😀', ...'ay3sé.-+*?()[]{}\\/|^$\'"'.split('')),
    minLength: 1,
  });
  await fc.assert(
    fc.property(text, text, (word, other) => {
      fc.pre(!isStopWord(word.replace(/[^a-z]/g, '')));
      expect(rankLinks([buildLink('/1', { title: `x${word}x` })], `${other} ${word}`)).toHaveLength(
        1,
      );
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('limit returns a prefix of the full ranking, even if word frequencies change late', async () => {
  const words = ['oak', 'oaks', 'cloak', 'pine', 'spine', 'pinecone', 'elm', 'ash'];
  const run = fc.tuple(
    fc.array(fc.constantFrom(...words), { minLength: 1, maxLength: 3 }),
    fc.integer({ min: 1, max: 400 }),
  );
  await fc.assert(
    fc.property(
      fc.array(run, { minLength: 15, maxLength: 25 }),
      fc.integer({ min: 1, max: 300 }),
      (runs, limit) => {
        const links = runs
          .flatMap(([parts, count]) => Array<string>(count).fill(parts.join('/')))
          .map((path, index) => buildLink(`/${path}-${index}`));
        const ranking = new Ranking({ limit, search: new Search('oak pine elm') });
        for (const each of links) ranking.add(each);
        expect(getPaths(ranking.takeRest())).toEqual(
          getPaths(rankLinks(links, 'oak pine elm').slice(0, limit)),
        );
      },
    ),
    { seed: 1, numRuns: 15 },
  );
});

test('links with equal scores keep document order', () => {
  const paths = ['/b/1', '/c/1', '/b/2', '/c/2'];
  expect(rankPaths('c b', paths)).toEqual(paths);
});

test.for(['Pricing', 'Pricing | Acme Cloud', 'Plans and pricing'])(
  'the title "%s" outranks a long URL that contains the word',
  (title) => {
    const article = '/news/our-new-pricing-explained';
    const links = [buildLink(article), buildLink('/plans', { title })];
    expect(getPaths(rankLinks(links, 'pricing'))).toEqual(['/plans', article]);
  },
);

test('an exact title outranks a page with the word in both a long title and its URL', () => {
  const links = [
    buildLink('/news/our-new-pricing-explained', { title: 'Our new pricing, explained' }),
    buildLink('/plans', { title: 'Pricing' }),
  ];
  expect(getPaths(rankLinks(links, 'pricing'))[0]).toBe('/plans');
});

test('stop words are ignored unless the query has no other words', () => {
  const paths = ['/history', '/how-to/install', '/about-us', '/billing'];
  expect(rankPaths('How is billing done for us?', paths)).toEqual(['/billing']);
  expect(rankPaths('about us', paths)).toEqual(['/about-us']);
});
