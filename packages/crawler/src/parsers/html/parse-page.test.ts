import { expect, test } from 'vitest';
import { parseResponseHeaders } from './page-metadata.ts';
import { parsePage } from './parse-page.ts';

const SITE = 'https://site.test';
const read = (html, { headers = {}, path = '/docs/', ...options } = {}) =>
  parsePage(html, new URL(SITE + path), { headers, includesDetails: false, ...options });
const getPaths = ({ links }) => links.map(({ loc }) => loc.replace(SITE, ''));
const [A, B] = ['<a href="/a">A</a>', '<a href="/b">B</a>'];
const MENU = `${A}${B}<a href="/c">C</a>`;

test.each(
  Object.entries({
    'an empty title in an icon': `${A}<svg><title/><path d="M0 0"/></svg>${B}`,
    'an unclosed title in an icon': `${A}<svg><title>Icon</svg>${B}`,
    'a self-closing script and frame': `<script src="/s.js"/>${A}<iframe/>${B}`,
    'SVG links': '<svg><a xlink:href="/a"/><a href="/b"></a><use xlink:href="/i.svg#x"/></svg>',
    frames: '<frame src="/a"><IFRAME SRC=/b></iframe><iframe src="about:blank"></iframe>',
    'data-method links': `${A}<a href="/x" data-method="delete">X</a><a href="/y" data-turbo-method="post">Y</a>${B}`,
    'a base after them': '<a href="a">A</a><a href="&#98;">B</a><base href="/">',
    'a link across two slices': `${' '.repeat(64 * 1024 - 10)}${A}${B}`,
    'URL variants': `<a href="${SITE}/x/../a"></a><a href="//site.test:443/b"></a>${A}`,
  }),
)('finds the links of a page with %s', async (_name, html) => {
  expect(getPaths(await read(html))).toEqual(['/a', '/b']);
});

test('a URL is nofollow only if every link to it is', async () => {
  const html = `<a rel="ugc NoFollow" href="/a"></a>${A}${B}<a rel="nofollow" href="/b"></a><a rel="nofollow" href="/c"></a>`;
  const { links } = await read(html);
  expect(links.filter((link) => link.nofollow)).toMatchObject([{ loc: `${SITE}/c` }]);
});

test('counts each link that could not be decoded', async () => {
  const html = `<a href="/caf\uFFFD"></a><a href="/caf\uFFFD"></a><a href="mailto:\uFFFD"></a>${A}`;
  expect(await read(html)).toMatchObject({ undecodableLinks: 1, links: [{ loc: `${SITE}/a` }] });
});

test('omits title and fingerprint without includesDetails', async () => {
  const page = await read(`<title>Home</title>${A}`);
  expect([page.title, page.fingerprint]).toEqual([undefined, undefined]);
});

test('returns the title and description with includesDetails', async () => {
  const html = `<html lang="en_GB"><link rel="canonical" href="../tea"><svg><title>Icon</title></svg><title> Tea &amp;\n cake</title>
    <meta name="Description" content="A &quot;shop&quot;">`;
  expect(await read(html, { includesDetails: true })).toMatchObject({
    lang: 'en-GB',
    title: 'Tea & cake',
    description: 'A "shop"',
    canonical: new URL(`${SITE}/tea`),
  });
});

test('reads the canonical URL and languages from headers', async () => {
  const link = '</a,b>; rel="canonical", </de/>; rel=alternate; hreflang=de';
  const alternates = [
    ['x-default', '/'],
    ['en-GB', '/en/'],
    ['en-US', '/en/'],
    ['fr', '/both'],
    ['it', '/both'],
  ];
  const html = alternates
    .map(([lang, href]) => `<link rel="alternate" hreflang="${lang}" href="${href}">`)
    .join('');
  const page = await read(html, {
    includesDetails: true,
    headers: { link, 'content-language': 'nl' },
  });
  expect(page).toMatchObject({ canonical: new URL(`${SITE}/a,b`), lang: 'nl' });
  expect(Object.fromEntries(page.languages)).toEqual({
    [`${SITE}/de/`]: 'de',
    [`${SITE}/en/`]: 'en',
  });
});

test.each([
  ['<meta name="ROBOTS" content="NOINDEX, follow">', undefined, true, false],
  ['<meta name="robots" content="noindex nofollow">', undefined, true, true],
  ['<meta name="mapmill" content="none">', undefined, false, true],
  ['<meta name="googlebot" content="none">', undefined, true, false],
  ['<meta name="robots" content="max-image-preview: none, nofollow">', undefined, false, true],
  ['', 'noindex', true, false],
  ['', 'googlebot: noindex, nofollow', true, false],
  ['', ['otherbot: nofollow', 'noindex'], true, false],
  ['', ['googlebot: nosnippet', 'nofollow'], false, true],
  ['', 'otherbot: noindex, Mapmill: nofollow', false, true],
  ['', 'unavailable_after: Fri, 25 Jun 2030 15:00:00 GMT, noindex', true, false],
])('reads the robots directives of %s %s', async (html, header, noindex, nofollow) => {
  expect(await read(html, { headers: { 'x-robots-tag': header } })).toMatchObject({
    noindex,
    nofollow,
  });
});

const renderRefresh = (content) => `<meta http-equiv="refresh" content="${content}">`;
const renderNoscript = (html) => `<noscript>${html}</noscript>`;
const renderScript = (code) => `<script>${code}</script>`;
const APP = '<script src="/app.js"></script>';

test.each([
  ...['0;url=v2/', '0 url=v2/', '0, URL = v2/', '.5; v2/', "1;url='v2/' "].map(renderRefresh),
  renderRefresh('0;url=v2/') + MENU,
  renderNoscript(renderRefresh('0;url=v2/')),
  `${renderNoscript(renderRefresh('1; url=v2/'))}${APP}Redirecting to <a href="v2/">v2</a>`,
  renderNoscript(renderRefresh('0;url=v2/')) +
    renderScript('var to = "v2/"; window.location.replace(to)'),
  renderScript('window.location.replace("v2/" + window.location.search + window.location.hash);'),
  renderScript(String.raw`location.href = "\/docs\/v2\/"`),
  `<link rel="canonical" href="v2/">${APP}${renderScript("location = 'v2/'")}`,
  `<body onload="document.location='v2/'">`,
])('%s only redirects', async (html) => {
  expect((await read(html)).redirect?.href).toBe(`${SITE}/docs/v2/`);
});

test.each([
  ...['0', '30', '0.5', '0; url=', '60; url=v2/', '0;url=./'].map(renderRefresh),
  renderRefresh('5;url=v2/') + MENU,
  `${renderNoscript(renderRefresh('0;url=/no-js'))}<div id="root"></div>${APP}`,
  renderNoscript(`${renderRefresh('0;url=/no-js')}<a href="/no-js">Sorry</a>`) + APP,
  renderScript('if (!localStorage.token) location.href = "/login"') + APP,
  renderScript('if (isGerman) location = "/de/"; else location = "/en/"'),
  renderScript('location.replace("/" + language + "/")'),
  renderScript('if (location.href == "/old") track()'),
  `<p>${'Some text. '.repeat(50)}${renderScript('function next() { location.href = "v2/" }')}`,
])('%s is not a redirect', async (html) => {
  expect((await read(html)).redirect).toBeUndefined();
});

test.each([
  '<title>Making sure you&#39;re not a bot!</title>',
  '<title>Wer bist du?</title><script id="anubis_challenge" type="application/json">{}</script>',
  `<title></title>${renderScript('window.gokuProps = {}')}`,
  '<title>\n Just a moment...</title>',
  `<title>Un instant…</title>${renderScript('window._cf_chl_opt = {}')}`,
  `<title>You are being redirected...</title>${renderScript("var sucuri_cloudproxy_js=''")}`,
  `<title>Just a moment...</title>${renderScript('window._cf_chl_opt = {}')}${MENU}`,
  '<title>site.test</title><h1 class="a">Please verify you are human</h1>',
  '<title>Robot Check</title>',
  '<title>One more step</title><form><input type="hidden" name="to"><div class="h-captcha"></div></form>',
  '<p>Type the letters.<form><img src="/captcha.png"><input name="code"><input type=submit></form>',
  '<iframe src="https://challenges.cloudflare.com/turnstile"></iframe>',
  '<div id="sec-if-cpt-container"></div>',
  '<TITLE>Access Denied</TITLE>Reference #18.1',
  '<iframe src="/_Incapsula_Resource?SWUDNSAI=31"></iframe>',
  renderRefresh('0;/.well-known/sgcaptcha/?r=%2F'),
])('%s is a bot check', async (html) => {
  expect((await read(html)).isChallenge).toBe(true);
});

test.each([
  '<title>Access denied: a memoir</title>',
  `<title>Just a moment</title>${MENU}`,
  `<div id="px-captcha"></div>${MENU}`,
  `<title>Security check</title><p>${'How to lock a door. '.repeat(200)}`,
  '<p>Look for <code>window._cf_chl_opt</code> or px-captcha.</p>',
  '<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>',
  '<script src="https://a.edge.sdk.awswaf.com/a/b/challenge.js"></script><div id="root"></div>',
  '<form><input name="email"><div class="g-recaptcha"></div></form>',
  `<form><div class="h-captcha"></div></form>${MENU}`,
  '<nav><a href="/">Home</a></nav><form><button class="g-recaptcha">Download</button></form>',
  '<h1>Hello</h1><script src="https://vendor.test/recaptcha/api.js"></script>',
  '<script src="/_Incapsula_Resource?SWJIYLWA=7"></script>',
])('%s is a page', async (html) => {
  expect((await read(html)).isChallenge).toBe(false);
});

test('a challenge header identifies a bot check regardless of the body', async () => {
  const headers = { 'x-amzn-waf-action': 'challenge' };
  expect((await read(MENU, { headers })).isChallenge).toBe(true);
});

const renderAsset = (href) => `<link rel="stylesheet" href="${href}">`;
const renderGenerator = (name) => `<meta name="generator" content="${name}">`;

test.each([
  [renderAsset('/blog/wp-includes/css/a.css'), ['/blog/?sitemap=index']],
  [
    `${renderAsset('/wp/wp-content/a.css')}<link rel="https://api.w.org/" href="${SITE}/index.php?rest_route=/">`,
    ['/?sitemap=index'],
  ],
  [
    renderAsset('https://cdn.test/x/wp-content/a.css') + renderGenerator('WordPress 6.1'),
    ['/docs/?sitemap=index', '/?sitemap=index'],
  ],
  ['<script src="/wiki/lib/exe/js.php?t=a"></script>', ['/wiki/doku.php?do=sitemap']],
  [
    `<link rel="EditURI" href="//site.test/w/api.php?action=rsd">`,
    ['/w/rest.php/site/v1/sitemap/0'],
  ],
  [renderAsset('typo3temp/assets/a.css'), ['/docs/?type=1533906435']],
  [`${renderGenerator('Hugo')}<a href="/wp-content/uploads/a.pdf">WordPress</a>`, []],
])('softwareSitemaps of %s is %j', async (html, expected) => {
  const { softwareSitemaps } = await read(html);
  expect(softwareSitemaps.map(({ href }) => href.replace(SITE, ''))).toEqual(expected);
});

test.each([
  [`<p>${'Some text. '.repeat(50)}${APP}`, true],
  [`<script src="menudata.js"></script>${MENU}`, true],
  [APP + MENU, false],
  ['<p>Some text.', false],
])('hasScriptedMenu of %s is %s', async (html, expected) => {
  expect((await read(html)).hasScriptedMenu).toBe(expected);
});

test.each([
  [APP, true],
  [renderScript('document.write(menu)'), true],
  [renderScript('a();'.repeat(200)), true],
  [renderScript('var build = 1'), false],
])('an empty page with %s is a shell: %s', async (html, expected) => {
  expect((await read(html)).isShell).toBe(expected);
});

const withLayout = (content) =>
  `<header><h1>Shop</h1><nav>${MENU.repeat(400)}</nav></header>${content}<footer>${'Terms apply. '.repeat(90)}</footer>${APP}`;

test.each([
  '<div id="root"></div>',
  '<div id="app">Loading…</div>',
  '<div id="root"><div class="spinner"></div></div>',
  '<main></main>',
  '<shop-catalog></shop-catalog>',
  '<main><h1>Catalog</h1><div id="products"></div></main>',
  '<main><p>Loading...</p></main>',
])('a server-rendered layout around %s is a shell', async (content) => {
  const page = await read(withLayout(content), { includesContentHash: true });
  expect([page.isShell, page.contentHash]).toEqual([true, undefined]);
});

test.each([
  `<main><h1>lib.rs</h1><rustdoc-toolbar></rustdoc-toolbar><pre><a href="#1">1</a>mod a;</pre></main>${APP}`,
  `<h1>Contact</h1><p>Call us.</p>${APP}`,
  withLayout('<main><h1>Guide<a href="#guide">¶</a></h1></main>'),
  withLayout('<main><h1>Guide</h1><p>Short.</p><like-count></like-count></main>'),
  withLayout('<main id="photo"><img src="/photo.jpg"></main>'),
  withLayout(`<div id="app"><h1>Index</h1>${MENU}</div>`),
])('a short static page is not a shell (%#)', async (html) => {
  expect((await read(html)).isShell).toBe(false);
});

test('lists anchors, then hreflang alternates, then crawl-only links', async () => {
  const { links, translations } = await read(
    `<link rel="next" href="/next"><link rel="prev" href="/a"><link rel="alternate" hreflang="de" href="/de">
    <link rel="alternate" hreflang="english" href="/en">${A}
    <button onclick="window.location.href='/offer'"></button><button onclick="location='/item/' + id"></button>`,
    { includesDetails: true },
  );
  expect(
    links.map(({ loc, lang, isCrawlOnly }) => [loc.replace(SITE, ''), lang, isCrawlOnly]),
  ).toEqual([
    ['/a', undefined, undefined],
    ['/de', 'de', undefined],
    ['/en', undefined, undefined],
    ['/next', undefined, true],
    ['/offer', undefined, true],
  ]);
  expect(translations).toEqual([
    { url: `${SITE}/de`, hreflang: 'de' },
    { url: `${SITE}/en`, hreflang: 'english' },
  ]);
});

test('ignores the content of <template>, except for declarative shadow DOM', async () => {
  const page = await read(
    `<template><template></template><meta name="robots" content="noindex"><a href="/x">X</a></template>
    ${A}<template shadowrootmode="open">${B}</template>`,
  );
  expect([getPaths(page), page.noindex]).toEqual([['/a', '/b'], false]);
});

test('removes heading anchors from hash routes', async () => {
  const hrefs = ['#/page?id=heading', '#/page#heading', '#/item?id=42', '#/list?page=2'];
  const page = await read(hrefs.map((href) => `<a href="${href}"></a>`).join(''));
  expect(getPaths(page)).toEqual(['/docs/#/page', '/docs/#/item?id=42', '/docs/#/list?page=2']);
});

test.each([
  ['<head><noscript><img src="/pixel"></noscript>', `${SITE}/a`],
  ['<head></head><body>', undefined],
  ['<p>Text', undefined],
])('a canonical after %s is %s', async (html, expected) => {
  expect((await read(`${html}<link rel="canonical" href="/a">`)).canonical?.href).toBe(expected);
});

test.each([
  ['windows-1252', '/é?q=é#é', '/%C3%A9?q=%E9#%C3%A9'],
  ['shift_jis', '/?q=日本', '/?q=%93%FA%96{'],
  ['iso-8859-2', '/?q=日', '/?q=%26%2326085%3B'],
  ['utf-16le', '/?q=é', '/?q=%C3%A9'],
])('encodes the query of a link in %s', async (encoding, href, expected) => {
  expect(getPaths(await read(`<a href="${href}"></a>`, { encoding }))).toEqual([expected]);
});

test('decodes UTF-8 in the Link and Refresh headers', async () => {
  const path = Buffer.from('/café').toString('latin1');
  const headers = {
    link: `<${path}>; rel=canonical`,
    refresh: `0; url=${path}`,
    'x-robots-tag': ['noindex'],
  };
  const expected = new URL(`${SITE}/caf%C3%A9`);
  expect((await read('', { headers })).redirect).toEqual(expected);
  expect(parseResponseHeaders(headers, new URL(SITE))).toEqual({
    noindex: true,
    canonical: expected,
  });
});

test('returns the links of the first 256 kB when signal is aborted', async () => {
  const html = A + ' '.repeat(256 * 1024) + B;
  expect(getPaths(await read(html, { signal: AbortSignal.abort() }))).toEqual(['/a']);
});

const ARTICLE = 'The server sends this status when it has no such resource. '.repeat(30);

test.each([
  ['404 - Page not found', 'Page not found', '', true],
  ['Page Not Found | Acme', '404', 'That page does not exist.', true],
  ['Page not found – Blog', 'Oops! That page can&rsquo;t be found.', '', true],
  ['Acme', 'Seite nicht gefunden', '', true],
  ['', 'Erreur 404 : page introuvable', '', true],
  ['ページが見つかりません｜Acme', '', '', true],
  ['Not found - Acme', 'Acme', '', true],
  ['404 Not Found - HTTP | Reference', '404 Not Found', ARTICLE, false],
  ['How to fix 404 errors', 'How to fix 404 errors', '', false],
  ['Designing a 404 page', 'Page not found', '', false],
  ['Not found: a history of lost art', 'Not found: a history of lost art', '', false],
  ['Room 404', 'Room 404', '', false],
])(
  'isNotFoundPage for the title "%s" and the heading "%s"',
  async (title, heading, text, expected) => {
    const html = `<title>${title}</title><nav><h2>Menu</h2>${MENU}</nav><main><h1>${heading}</h1><p>${text}</main>`;
    expect((await read(html)).isNotFoundPage).toBe(expected);
  },
);
