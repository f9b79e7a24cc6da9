import { once } from 'node:events';
import { CrawlerClient } from '@mapmill/crawler';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { createCheckpoint, withEtag } from '../../checkpoints/log.ts';
import { anchors, at, SITE, startWeb } from '../../engine/web.ts';
import { buildHtmlPage, startSite } from '../../support/site.ts';
import { buildScriptedPage } from './scripted-page.ts';

const ROUTER = `
  const show = (title, ...hrefs) => {
    document.title = title;
    root.innerHTML = '<h1>' + title + '</h1><p>About ' + title + '.</p>';
    hrefs.forEach(add);
  };
  const route = (path, views) => (views[path] ?? (() => show('Off the map')))();`;

/** Routes for a site that serves one shell for every URL in `paths`, and for the soft 404 probe. */
function buildApp(script, paths, shell) {
  const routes = buildScriptedPage(ROUTER + script);
  const allPaths = ['/', '/mapmill-nonexistent-page-7c1e5b', ...paths];
  return { ...routes, ...Object.fromEntries(allPaths.map((path) => [path, shell ?? routes['/']])) };
}

async function crawl(routes, options = {}) {
  const { client, requested } = await startWeb(routes);
  let progress;
  const onProgress = (counts) => (progress = counts);
  const result = await client.map(SITE, { followLinks: 'always', onProgress, ...options });
  const urls = result.links.map(({ url }) => url);
  const codes = result.diagnostics.map(({ code }) => code);
  return { ...result, urls, codes, progress, requested: requested() };
}

test('checkPages describes the rendered routes of an app whose shell has a server-rendered header', async () => {
  const shell = buildHtmlPage(
    `<p>${'Free delivery on all orders. '.repeat(60)}</p>${anchors('/a')}<div id="view"></div>
    <script>root = view</script><script src="/app.js"></script>`,
  );
  const script = `route(location.pathname, {
    '/': () => show('Home', '/old', '/moved', '/gone'),
    '/a': () => setTimeout(() => show('A', '/b'), 300),
    '/b': () => show('B'),
    '/old': () => (history.replaceState(null, '', '/b'), show('B')),
    '/moved': () => location.replace('/a'),
  });`;
  const routes = buildApp(script, ['/a', '/b', '/old', '/moved', '/gone'], shell);
  const result = await crawl(routes, { checkPages: true });

  const links = Object.fromEntries(result.links.map((link) => [link.url.slice(SITE.length), link]));
  expect(Object.keys(links).toSorted()).toEqual(['/', '/a', '/b', '/gone', '/moved', '/old']);
  expect(links).toMatchObject({
    '/': { title: 'Home' },
    '/a': { title: 'A' },
    '/b': { title: 'B' },
    '/old': { redirects_to: `${SITE}/b` },
    '/moved': { redirects_to: `${SITE}/a` },
    '/gone': { soft_404: true },
  });
  expect(links['/a'].fingerprint).not.toBe(links['/b'].fingerprint);
  expect(result).toMatchObject({ complete: true, progress: { pages_rendered: 6 } });
  expect(result.requested).toEqual([...new Set(result.requested)]);
});

test('a checkpoint replays rendered pages, and revalidate renders them again', async () => {
  const buildScript = (title) =>
    `route(location.pathname, { '/': () => show('Home', '/a'), '/a': () => show('${title}') });`;
  const shell = withEtag(() => buildScriptedPage('')['/']);
  const buildRoutes = (title) => buildApp(buildScript(title), ['/a'], shell);
  const { checkpoint, stored } = createCheckpoint();
  const { links } = await crawl(buildRoutes('Old'), { checkPages: true, checkpoint });

  const resumed = { checkPages: true, checkpoint: createCheckpoint(stored).checkpoint };
  expect(await crawl(buildRoutes('New'), resumed)).toMatchObject({ links, requested: [] });
  const revalidated = { checkPages: true, revalidate: { chunks: stored } };
  const result = await crawl(buildRoutes('New'), revalidated);
  expect(result.links.map(({ title }) => title)).toEqual(['Home', 'New']);
});

test('visits hash routes, and omits heading anchors and the not-found route', async () => {
  const script = `if (!location.hash) history.replaceState(null, '', '#/home');
    route(location.hash, {
      '#/home': () => show('Home', '#/a', '#/gone'),
      '#/a': () => show('A', '#/a/b', '#/a?id=usage', '#top'),
      '#/a/b': () => show('B'),
    });`;
  expect(await crawl(buildApp(script, []))).toMatchObject({
    urls: at('/#/home', '/#/a', '/#/a/b'),
    complete: true,
  });
});

test('renders only the shells of a site, and a script that hangs costs one page', async () => {
  const script = `if (location.pathname === '/shop/hang') for (;;);
    show(location.pathname.toUpperCase(), '/shop/hang', '/shop/a', '/shop/b');`;
  const routes = buildApp(script, ['/shop', '/shop/hang', '/shop/a', '/shop/b']);
  routes['/'] = buildHtmlPage(`<p>${'Text. '.repeat(50)}</p>${anchors('/shop')}`);
  const result = await crawl(routes, { requestTimeout: 8000 });
  expect(result).toMatchObject({
    urls: at('/', '/shop', '/shop/hang', '/shop/a', '/shop/b'),
    complete: false,
    progress: { pages_rendered: 3 },
  });
  expect(result.diagnostics).toContainEqual(
    expect.objectContaining({ code: 'browser_failed', count: 1 }),
  );
});

test('scrolls through the page, so that links that appear on intersection are found', async () => {
  const script = `add('/first');
    new IntersectionObserver(([entry]) => entry.isIntersecting && add('/second')).observe(marker);`;
  const spacer = '<div style="height: 9000px"></div>';
  const routes = buildScriptedPage(script, `${spacer}<p id="marker">.</p>${spacer}`);
  expect((await crawl(routes, { followLinks: 'never' })).urls).toEqual(at('/first', '/second'));
});

const buildList = (maxCount) =>
  buildScriptedPage(
    `let count = 0;
    add('/0');
    more.onclick = () => count < ${maxCount} && add('/' + ++count);
    for (const other of document.querySelectorAll('.other')) other.onclick = () => add('/clicked');`,
    `<button id="more">Load more</button><button class="other">Delete</button>
    <form><button type="button" class="other">Load more</button></form>`,
  );

test('clicks "load more" outside forms until no link appears, but not when headers are set', async () => {
  const options = { followLinks: 'never' };
  const [clicked, unclicked] = await Promise.all([
    crawl(buildList(2), options),
    crawl(buildList(2), { ...options, headers: { 'x-token': 'secret' } }),
  ]);
  expect(clicked.urls).toEqual(at('/0', '/1', '/2'));
  expect(clicked.codes).not.toContain('pages_not_expanded');
  expect(unclicked.urls).toEqual(at('/0'));
  expect(unclicked.codes).toContain('pages_not_expanded');
});

test('reports pages_not_expanded for an endless list', async () => {
  const result = await crawl(buildList(Infinity), { followLinks: 'never' });
  expect(result).toMatchObject({ total: 101, complete: false });
  expect(result.codes).toContain('pages_not_expanded');
});

test('reports browser_failed for a WebSocket endpoint that is not Chromium', async () => {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  server.on('connection', (socket) => socket.on('message', () => socket.send('Hello')));
  await once(server, 'listening');
  const site = await startSite(buildScriptedPage(''));
  onTestFinished(() => site.close());
  onTestFinished(() => server.close());
  const browser = { endpoint: `ws://127.0.0.1:${server.address().port}` };
  const result = await new CrawlerClient({ allowSeedHost: true, browser }).map(site.origin);
  expect(result.diagnostics).toContainEqual(expect.objectContaining({ code: 'browser_failed' }));
});
