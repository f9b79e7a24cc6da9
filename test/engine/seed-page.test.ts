import { expect, test } from 'vitest';
import { buildHtmlPage, buildUrlset } from '../support/site.ts';
import { AB, SITE, at, resetAfter, mapWeb, redirect, startWeb, withSitemap } from './web.ts';

test('lists the navigable links of the seed page, with their titles', async () => {
  const body = `
    <a href="/card"><img alt=""></a><a href="/card"><h2>Tea &amp;</h2><p>cake</p></a>
    <A HREF=logo><img alt="Logo"></A> <map><area href=" /area " alt="Area"></map>
    <a href="#top">Top</a> <a href="#/route">Route</a> <a href="tel:1">Call</a> <a href="/{{slug}}">Template</a>
    <!-- <a href="/comment"> --> <script>document.write('<a href="/script">')</script>
    <a href="/cdn-cgi/l/email-protection#1f">Mail</a> <a href="/q?x=1&copy=2">Query\u0000</a>`;
  const { links } = await mapWeb({ '/': buildHtmlPage(body) }, { ignoreQueryParameters: false });
  expect(links).toEqual([
    { url: `${SITE}/card`, source: 'page', title: 'Tea & cake' },
    { url: `${SITE}/logo`, source: 'page', title: 'Logo' },
    { url: `${SITE}/area`, source: 'page', title: 'Area' },
    { url: `${SITE}/#/route`, source: 'page', title: 'Route' },
    { url: `${SITE}/q?x=1&copy=2`, source: 'page', title: 'Query' },
  ]);
});

test('reads a page in its own encoding', async () => {
  const page = Buffer.from('<html><meta charset="windows-1252"><a href="/é">Café</a>', 'latin1');
  expect((await mapWeb({ '/': page })).links).toEqual([
    { url: `${SITE}/%C3%A9`, source: 'page', title: 'Café' },
  ]);
});

test('resolves links against the final URL, also after a Location in raw UTF-8', async () => {
  const rawUtf8 = Buffer.from('/café/').toString('latin1');
  const result = await mapWeb({
    '/': redirect(rawUtf8, 302),
    '/caf%C3%A9/': buildHtmlPage('<a href="a">A</a>'),
  });
  expect(result).toMatchObject({
    url: `${SITE}/caf%C3%A9/`,
    urls: at('/caf%C3%A9/a'),
    page_status_code: 200,
  });
});

test.each([
  ['a meta refresh', buildHtmlPage('', '<meta http-equiv="Refresh" content="0; URL=\'en/\'">')],
  ['a Refresh header', { headers: { refresh: '0;url=/en/' }, body: '' }],
])('follows a page that only redirects with %s', async (_name, stub) => {
  const result = await mapWeb({ '/': stub, '/en/': buildHtmlPage('<a href="a">A</a>') });
  expect(result.urls).toEqual(at('/en/a'));
});

test('lists the complete links of a truncated page, and reports page_failed', async () => {
  const result = await mapWeb({ '/': resetAfter('<html><a href="/a">A</a><a href="/catal') });
  expect(result).toMatchObject({
    urls: at('/a'),
    truncated_by: 'error',
    codes: ['page_failed', 'coverage_limited'],
  });
});

test('a blocked seed page truncates the map unless sitemapMode is "only"', async () => {
  const routes = withSitemap(buildUrlset(AB), {
    '/': { status: 403, body: '<a href="/help">Help</a>' },
  });
  expect(await mapWeb(routes)).toMatchObject({
    urls: AB,
    truncated_by: 'error',
    page_status_code: 403,
  });
  expect(await mapWeb(routes, { sitemapMode: 'only' })).toMatchObject({
    urls: AB,
    truncated: false,
  });
});

const challenge =
  '<html><head><title>Just a moment...</title></head><script src="/c.js"></script></html>';

test.each([
  ['page_blocked', true, { '/': challenge }, {}],
  ['page_blocked', true, { '/': { status: 403 } }, {}],
  ['page_error', true, { '/': { status: 501 } }, {}],
  ['page_error', false, {}, {}],
  ['no_links_on_page', false, { '/': buildHtmlPage() }, {}],
  ['no_sitemap', false, { '/': buildHtmlPage() }, { sitemapMode: 'only' }],
  ['sitemap_no_entries', false, withSitemap(buildUrlset([])), {}],
  ['search_no_match', false, withSitemap(buildUrlset(AB)), { search: 'zebra' }],
  ['filtered_out', false, withSitemap(buildUrlset(AB)), { includePaths: ['^/z'] }],
])('an empty map has the reason %s (truncated: %s)', async (reason, truncated, routes, options) => {
  expect(await mapWeb(routes, options)).toMatchObject({ urls: [], reason, truncated });
});

test('without a browser, a JavaScript shell is a warning under auto and an error under always', async () => {
  const shell = '<html><body><div id="root"></div><script src="/app.js"></script></body></html>';
  const browser = { executablePath: '/nowhere/chromium' };
  const { client } = await startWeb(
    { '/': shell, '/plain': buildHtmlPage('<script>track()</script>') },
    { browser },
  );
  expect((await client.map(SITE)).diagnostics).toMatchObject([
    { code: 'browser_unavailable' },
    { code: 'coverage_limited' },
  ]);
  expect((await client.map(`${SITE}/plain`)).diagnostics).toMatchObject([
    { code: 'coverage_limited' },
  ]);
  await expect(client.map(SITE, { browserMode: 'always' })).rejects.toMatchObject({
    code: 'BROWSER_UNAVAILABLE',
  });
});

test('a seed that is not a page has no links', async () => {
  const pdf = { headers: { 'content-type': 'application/pdf' }, body: '%PDF <a href="/a">' };
  expect(await mapWeb({ '/': pdf })).toMatchObject({ urls: [], reason: 'no_links_on_page' });
});

test('a page of status 202 without links is a bot check', async () => {
  const check = { status: 202, body: '<html><script src="/x.js"></script>' };
  expect(await mapWeb({ '/': check })).toMatchObject({ reason: 'page_blocked', truncated: true });
  const page = { status: 202, body: '<a href="/a"></a><a href="/b"></a><a href="/c"></a>' };
  expect(await mapWeb({ '/': page })).toMatchObject({ total: 3, truncated: false });
});

test('reads a sitemap embedded in HTML only if the URL is named like a sitemap', async () => {
  const page = buildHtmlPage(`<div>${buildUrlset(at('/b'))}</div><a href="/a">A</a>`);
  expect((await mapWeb({ '/': page })).urls).toEqual(at('/a'));
  const seed = `${SITE}/my-sitemap.xml`;
  expect((await mapWeb({ '/my-sitemap.xml': page }, { seed })).urls).toEqual(at('/b'));
});
