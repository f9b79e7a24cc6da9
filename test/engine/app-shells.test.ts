import { expect, test } from 'vitest';
import { buildHtmlPage } from '../support/site.ts';
import { anchors, at, SITE, startWeb } from './web.ts';

const PROBE_PATH = '/mapmill-nonexistent-page-7c1e5b';
const TEXT = `<p>${'Free delivery on all orders. '.repeat(60)}</p>`;
const SCRIPT = '<script src="/app.js"></script>';

async function crawlWithoutBrowser(routes) {
  const browser = { executablePath: '/nowhere/chromium' };
  const { client, requested } = await startWeb(routes, { browser });
  const { links, complete, diagnostics } = await client.map(SITE, { followLinks: 'always' });
  const codes = [...new Set(diagnostics.map(({ code }) => code))];
  const unrenderedCount = diagnostics.findLast(({ code }) => code === 'pages_need_browser')?.count;
  return {
    unrenderedCount,
    urls: links.map(({ url }) => url),
    complete,
    codes,
    requested: requested(),
  };
}

const serveEverywhere = (page) => ({ '/': page, '/a': page, '/b': page, [PROBE_PATH]: page });

test('lists the routes of an app that serves one shell with text for every URL', async () => {
  const page = buildHtmlPage(TEXT + anchors('/a', '/b') + SCRIPT);
  expect(await crawlWithoutBrowser(serveEverywhere(page))).toMatchObject({
    urls: at('/', '/a', '/b'),
    unrenderedCount: 2,
    complete: false,
    codes: ['browser_unavailable', 'pages_need_browser'],
  });
});

test('treats a scriptless home page at another URL as a soft 404', async () => {
  const page = buildHtmlPage(`${TEXT}<nav>${anchors('/a', '/b')}</nav>`);
  expect(await crawlWithoutBrowser(serveEverywhere(page))).toMatchObject({
    urls: at('/'),
    codes: ['pages_soft_404'],
  });
});

test('a site with hash routes is incomplete without a browser', async () => {
  const page = buildHtmlPage(TEXT + anchors('#/a', '#/b') + SCRIPT);
  expect(await crawlWithoutBrowser({ '/': page })).toMatchObject({
    urls: at('/', '/#/a', '/#/b'),
    complete: false,
    codes: ['browser_unavailable', 'pages_need_browser'],
  });
});

test('a static site with scripts needs no browser, and is probed once', async () => {
  const result = await crawlWithoutBrowser({
    '/': buildHtmlPage(TEXT + anchors('/a') + SCRIPT),
    '/a': buildHtmlPage(`<h1>lib.rs</h1><pre>pub mod a;</pre>${SCRIPT}`),
  });
  expect(result).toMatchObject({ urls: at('/', '/a'), complete: true, codes: [] });
  expect(result.requested.filter((url) => url.endsWith(PROBE_PATH))).toHaveLength(1);
});

test('a static site with scripts that serves its home page for nonexistent URLs needs no browser', async () => {
  const home = buildHtmlPage(TEXT + anchors('/a') + SCRIPT);
  const result = await crawlWithoutBrowser({
    '/': home,
    '/a': buildHtmlPage(`<h1>Opening hours</h1><p>Every day from nine.</p>${SCRIPT}`),
    [PROBE_PATH]: home,
  });
  expect(result).toMatchObject({ urls: at('/', '/a'), complete: true, codes: [] });
});
