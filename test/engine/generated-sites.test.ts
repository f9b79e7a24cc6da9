import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildRobotsTxt, buildUrlset } from '../support/site.ts';
import { buildCanonical, buildPage, withFallback } from './pages.ts';
import { SITE, at, redirect, startWeb } from './web.ts';

const PATH_FORMATS = [
  '/page-#',
  '/docs/#/',
  '/blog/2026/post-#.html',
  '/show.php?id=#',
  '/view?name=n#',
];
const TAGS = ['a', 'b', 'c'];

const NOT_FOUND_RESPONSES = {
  status: () => ({ status: 404 }),
  title: () => buildPage('Page not found'),
  echo: ({ pathname }) => buildPage('Hmm', [], { text: `We have no ${pathname} here.` }),
  redirect: () => redirect('/', 302),
};

/** For each trap, the links that a page adds when it is served at `url`. */
const TRAPS = {
  none: () => [],
  repeatingPath: ({ pathname }) => (pathname.endsWith('/') && pathname !== '/' ? ['more/'] : []),
  growingQuery: ({ search }) => [`${search ? `${search}&` : '?'}x=1`],
  facets({ search }) {
    const selected = TAGS.filter((tag) => search.includes(`with=${tag}`));
    const prefix = search ? `${search}&` : '?';
    return TAGS.filter((tag) => !selected.includes(tag)).map((tag) => `${prefix}with=${tag}`);
  },
};

const pageShape = fc.record({
  format: fc.constantFrom(...PATH_FORMATS),
  /** Selects the previous page that links to this one, unless only the sitemap lists it. */
  parent: fc.nat(),
  source: fc.constantFrom('link', 'link', 'link', 'sitemap', 'both'),
  via: fc.constantFrom('direct', 'direct', 'redirect', 'canonical', 'tracking'),
  trap: fc.constantFrom('none', 'none', 'none', ...Object.keys(TRAPS)),
  crossLinks: fc.array(fc.nat(), { maxLength: 2 }),
  hasDeadLink: fc.boolean(),
});
const siteShape = fc.record({
  pages: fc.array(pageShape, { minLength: 4, maxLength: 16, size: 'max' }),
  notFound: fc.constantFrom(...Object.keys(NOT_FOUND_RESPONSES)),
  delaysMs: fc.array(fc.nat(6), { minLength: 7, maxLength: 7 }),
});

/** Returns the paths of the real pages, and a function that responds to any URL. */
function generateSite({ pages, notFound }) {
  const paths = pages.map(({ format }, index) => (index === 0 ? '/' : format.replace('#', index)));
  const links = pages.map(({ crossLinks, hasDeadLink }, index) => [
    ...crossLinks.map((target) => paths[target % pages.length]),
    ...(hasDeadLink ? [`/${index % 2 ? 'docs/' : ''}dead-${index}`] : []),
  ]);
  for (const [index, { parent, source, via }] of pages.entries()) {
    if (index === 0 || source === 'sitemap') continue;
    const tracking = `${paths[index]}${paths[index].includes('?') ? '&' : '?'}utm_source=x`;
    const hrefs = {
      direct: paths[index],
      redirect: `/old-${index}`,
      canonical: `/copy-${index}`,
      tracking,
    };
    links[parent % index].push(hrefs[via]);
  }
  const renderPage = (index, url, options) =>
    buildPage(`Topic ${index}`, [...links[index], ...TRAPS[pages[index].trap](url)], options);
  const declared = paths.filter((_path, index) => pages[index].source !== 'link');

  function respond(url) {
    if (url.pathname === '/robots.txt') return { body: buildRobotsTxt('/sitemap.xml') };
    if (url.pathname === '/sitemap.xml') return { body: buildUrlset(at(...declared)) };
    const path =
      url.pathname.replace(/(?:more\/)+$/, '') + url.search.replace(/[?&](?:x|with)=\w/g, '');
    if (paths.includes(path)) return renderPage(paths.indexOf(path), url);
    const [, kind, index] = /^\/(old|copy)-(\d+)$/.exec(path) ?? [];
    if (kind === 'old') return redirect(paths[index]);
    if (kind !== 'copy') return NOT_FOUND_RESPONSES[notFound](url);
    // A copy has the links of its canonical page, as they are written there.
    const canonical = new URL(paths[index], SITE);
    const isRepeatable = pages[index].trap !== 'repeatingPath';
    return isRepeatable
      ? renderPage(index, canonical, buildCanonical(paths[index]))
      : redirect(canonical.href);
  }
  return { paths, respond };
}

test('a crawl lists every real page exactly once, in the same order under any delays', async () => {
  const { client, server } = await startWeb({});
  await fc.assert(
    fc.asyncProperty(siteShape, async (shape) => {
      const { paths, respond } = generateSite(shape);
      const crawlWithDelays = (delaysMs) => {
        let requestCount = 0;
        server.routes = withFallback({}, (url) => (_request, response) => {
          const { status = 200, headers, body } = respond(url);
          setTimeout(
            () => response.writeHead(status, headers).end(body),
            delaysMs[requestCount++ % delaysMs.length],
          );
        });
        return client.map(SITE, { followLinks: 'always', browserMode: 'never' });
      };
      const result = await crawlWithDelays([0]);
      expect(result.links.map(({ url }) => url).toSorted()).toEqual(at(...paths).toSorted());
      expect(result.complete).toBe(true);
      expect(await crawlWithDelays(shape.delaysMs)).toEqual(result);
    }),
    { seed: 20270108, numRuns: 25, endOnFailure: true },
  );
});
