import { expect, test } from 'vitest';
import { buildHtmlPage } from '../support/site.ts';
import { PROBE_URL, SITE, anchors, at, mapWeb } from './web.ts';

const createRange = (count) => Array.from({ length: count }, (_, index) => index);
/** The other pages form one long chain, which a breadth-first crawl reaches last. */
const CHAIN = 'abcdefghijklmnopqrstuvwxyz'.split('').map((letter) => `/guide/${letter}`);

const TRAPS = {
  calendar: [
    '/events/2027/1',
    ({ pathname }) =>
      createRange(8).map((step) => `/events/2027/${Number(pathname.split('/')[3]) * 3 + step}`),
  ],
  facets: [
    '/shop',
    ({ search }) => createRange(12).map((facet) => `/shop${search || '?'}filter_${facet}=1&`),
  ],
  'growing path': ['/loop/', () => ['x/', 'y/', 'z/']],
  'endless ids': [
    '/item.php?id=1',
    ({ search }) => createRange(5).map((step) => `?id=${Number(search.slice(4)) * 5 + step}`),
  ],
};

function buildTrapSite(traps) {
  const getLinks = (url) => {
    if (url.pathname === '/') return [...traps.map(([start]) => start), CHAIN[0]];
    if (CHAIN.includes(url.pathname))
      return CHAIN.slice(CHAIN.indexOf(url.pathname) + 1).slice(0, 1);
    return traps.find(([start]) => start.slice(0, 4) === url.pathname.slice(0, 4))?.[1](url);
  };
  return new Proxy(
    {},
    {
      get(_routes, key) {
        const links = String(key).startsWith('http') && getLinks(new URL(key));
        return links ? buildHtmlPage(anchors(...links)) : undefined;
      },
    },
  );
}

test.each([
  ['calendar', [TRAPS.calendar]],
  ['endless ids', [TRAPS['endless ids']]],
  ['all combined', Object.values(TRAPS)],
])('a trap (%s) ends at maxPages, with the rest of the site listed', async (_name, traps) => {
  const mapSite = () => mapWeb(buildTrapSite(traps), { followLinks: 'always', maxPages: 150 });
  const [result, repeated] = await Promise.all([mapSite(), mapSite()]);
  expect(result).toMatchObject({ truncated_by: 'pages', complete: false });
  expect(result.urls).toEqual(expect.arrayContaining(at(...CHAIN)));
  const isPage = (url) => url !== PROBE_URL && !/sitemap|robots/.test(url);
  expect(result.requested.filter(isPage)).toHaveLength(150);
  expect(repeated.urls).toEqual(result.urls);
});

test.each(['facets', 'growing path'])(
  'a trap of duplicates (%s) ends before maxPages, and only its first page is listed',
  async (name) => {
    const options = { followLinks: 'always', maxPages: 150 };
    expect(await mapWeb(buildTrapSite([TRAPS[name]]), options)).toMatchObject({
      urls: at('/', TRAPS[name][0], ...CHAIN),
      complete: true,
    });
  },
);

const toLetters = (number) =>
  number.toString(26).replace(/./g, (digit) => CHAIN[parseInt(digit, 26)].at(-1));

/** The URL of the trap's nth page, and that of the nth page of a chain with a similar pattern. */
const LOOKALIKES = {
  'facets beside pagination': [(n) => `/shop?color=${n}&size=m`, (n) => `/blog?page=${n}`],
  'facets beside sorted pagination': [
    (n) => `/shop?color=${n}&size=m`,
    (n) => `/blog?sort=date&page=${n}`,
  ],
  'a calendar in a language directory': [(n) => `/en/events/${n}/`, (n) => `/en/blog/page/${n}/`],
  'days at the root': [(n) => `/2027-01-${n}`, (n) => `/chapter-${n}`],
  'one application of a script': [
    (n) => `/index.php?app=calendar&day=${n}`,
    (n) => `/index.php?app=news&id=${n}`,
  ],
  'a token as the first path segment': [
    (n) => `/${toLetters(n)}7/home`,
    (n) => `/guide/${toLetters(n)}`,
  ],
  'words beside words': [(n) => `/wiki/tags/${toLetters(n)}`, (n) => `/wiki/pages/${toLetters(n)}`],
  subdomains: [(n) => `http://${toLetters(n)}.site.test/home`, (n) => `/${toLetters(n)}`],
};

test.each(Object.entries(LOOKALIKES))(
  'a trap (%s) does not starve pages with similar URLs',
  async (_name, [trap, chain]) => {
    const toAbsoluteUrl = (address) => new URL(address, SITE).href;
    const pages = { [toAbsoluteUrl('/')]: [trap(1), chain(1)] };
    for (const n of createRange(3000))
      pages[toAbsoluteUrl(trap(n))] = createRange(6).map((step) => trap(n * 6 + step));
    for (const n of createRange(30)) pages[toAbsoluteUrl(chain(n))] = [chain(n + 1)];
    const routes = new Proxy(
      {},
      {
        get: (_routes, key) =>
          pages[key] && buildHtmlPage(btoa(key) + anchors(...pages[key].map(toAbsoluteUrl))),
      },
    );
    const options = { followLinks: 'always', maxPages: 120, ignoreQueryParameters: false };
    const { urls, truncated_by } = await mapWeb(routes, options);
    expect([truncated_by, urls.includes(toAbsoluteUrl(chain(29)))]).toEqual(['pages', true]);
  },
);
