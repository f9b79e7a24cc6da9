import { expect, test } from 'vitest';
import { buildHtmlPage, buildUrlset } from '../support/site.ts';
import { SITE, anchors, at, linked, mapWeb, withSitemap } from './web.ts';

test('merges URL variants with index files, repeated slashes, escapes and session ids', async () => {
  const entries = buildUrlset(at('//', '//a/', '/%7Eb', '/c;jsessionid=0F3C'));
  const links = linked({ '/': ['index.html', 'a/index.php', '/~b', '/(S(abc123))/c', '/a//'] });
  expect((await mapWeb(withSitemap(entries, links))).urls).toEqual(at('/', '/a/', '/%7Eb', '/c'));
});

test("a page's links to assets, feeds and actions are not listed, and a sitemap's are", async () => {
  const others = ['/a.png', '/a.css', '/feed/', '/logout', '/?p=1&action=edit', '/?add-to-cart=1'];
  const routes = withSitemap(buildUrlset(at('/login')), linked({ '/': [...others, '/terms.pdf'] }));
  expect((await mapWeb(routes)).urls).toEqual(at('/login', '/terms.pdf'));
});

test('a link that cannot be decoded is counted', async () => {
  const body = Buffer.from(
    '<html><meta charset="utf-8"><a href="/caf\xe9">x</a><a href="/a">a</a>',
    'latin1',
  );
  const result = await mapWeb({ '/': body });
  expect(result.urls).toEqual(at('/a'));
  expect(result.diagnostics).toContainEqual(
    expect.objectContaining({ code: 'links_undecodable', count: 1 }),
  );
});

const buildEntry = (path, lang) =>
  `<url><loc>${SITE}${path}</loc>${lang ? `<xhtml:link rel="alternate" hreflang="${lang}" href="${SITE}${path}"/>` : ''}</url>`;
const translated = withSitemap(
  `<urlset xmlns:xhtml="http://www.w3.org/1999/xhtml">${buildEntry('/de', 'de')}${buildEntry('/gb', 'en-GB')}${buildEntry('/us', 'en-US')}${buildEntry('/fr')}${buildEntry('/x')}${buildEntry('/y')}</urlset>`,
  {
    '/': buildHtmlPage(anchors('/de'), '<link rel="alternate" hreflang="fr" href="/fr">'),
    '/x': '<html lang="es"><p>Hola',
    '/y': '<html lang="en"><p>Hello',
  },
);

test('language excludes other declared languages before limit, and counts the unknown', async () => {
  const result = await mapWeb(translated, { language: 'EN', limit: 4 });
  expect(result.links.map(({ url, lang }) => [url, lang])).toEqual([
    [`${SITE}/gb`, 'en-GB'],
    [`${SITE}/us`, 'en-US'],
    [`${SITE}/x`, undefined],
    [`${SITE}/y`, undefined],
  ]);
  expect(result).toMatchObject({
    complete: true,
    diagnostics: [{ code: 'language_unknown', count: 2 }],
  });
});

test('with checkPages, language uses <html lang>, and excluded pages are not fetched', async () => {
  const result = await mapWeb(translated, { language: 'en-GB', checkPages: true, limit: 2 });
  expect(result).toMatchObject({ urls: at('/gb', '/y'), truncated: false });
  expect(result.requested).not.toContain(`${SITE}/de`);
});

test.each([
  ['en', [[`${SITE}/about`, 'en']]],
  ['de', [[`${SITE}/about?lang=de`, 'de']]],
  [undefined, [[`${SITE}/about`, undefined]]],
])('language %s distinguishes translations that differ in their query', async (language, links) => {
  const routes = withSitemap(
    `<urlset>${buildEntry('/about?lang=de', 'de')}${buildEntry('/about', 'en')}</urlset>`,
  );
  const result = await mapWeb(routes, { language });
  expect(result.links.map(({ url, lang }) => [url, lang])).toEqual(links);
});

test("language uses an anchor's hreflang and the seed page's lang", async () => {
  const menu =
    '<a hreflang="fr" href="/b"></a><a hreflang="en" href="#"></a><a hreflang="en" href="/en"></a>';
  const routes = withSitemap(buildUrlset(at('/', '/a', '/b')), { '/': `<html lang="de">${menu}` });
  expect((await mapWeb(routes, { language: 'en' })).urls).toEqual(at('/a', '/en'));
});
