import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { build } from 'tsdown';
import { afterAll, afterEach, expect, onTestFinished, test } from 'vitest';
import { buildConfigFlag, mapJson } from '../../map/map-command.ts';
import { createTempDirectory } from '../../support/cli.ts';
import { buildHtmlPage, startSite } from '../../support/site.ts';
import { makeCertificate } from '../../support/tls.ts';
import { buildScriptedPage } from './scripted-page.ts';

const RENDERED_ONE_PAGE = [{ code: 'browser_used' }, { code: 'coverage_limited' }];

const directory = createTempDirectory();
let site;
afterEach(() => site.close());
afterAll(() => directory.remove());

const toPaths = (urls) => urls.map((url) => url.slice(site.origin.length));
const getRequestedPaths = () => toPaths(site.requests.map((request) => request.url));

test('a React app over HTTPS yields its hash routes and the links that its API returns', async () => {
  await build({
    config: false,
    entry: { app: join(import.meta.dirname, 'react-app.js') },
    outDir: directory.path,
    platform: 'browser',
    define: { 'process.env.NODE_ENV': '"production"' },
    deps: { onlyBundle: false },
    dts: false,
    logLevel: 'error',
  });
  const { tls, env } = await makeCertificate(directory.path);
  const routes = buildScriptedPage('');
  routes['/'].body = routes['/'].body.replace('<script', '<script type="module"');
  routes['/app.js'].body = readFileSync(join(directory.path, 'app.js'));
  routes['/graphql'] = async (request, response) => {
    const isQuery = request.method === 'POST' && (await text(request)) === '{ products }';
    response.end(JSON.stringify(isQuery ? ['/products/kettle', '/products/teapot'] : []));
  };
  site = await startSite(routes, { tls });

  const result = await mapJson([site.origin], { env });
  expect(toPaths(result.list), result.stderr).toEqual([
    '/#/about',
    '/products/kettle',
    '/products/teapot',
  ]);
  expect(result.urls[0]).toMatchObject({ source: 'page', title: 'About us' });
  expect(result).toMatchObject({ truncated: false, diagnostics: RENDERED_ONE_PAGE });
});

test('links in shadow trees and from workers are found, with the cookies that the site set', async () => {
  site = await startSite({
    ...buildScriptedPage(`
      alert('Welcome');
      root.appendChild(document.createElement('div')).attachShadow({ mode: 'open' }).innerHTML =
        '<a href="/shadow">Shadow</a>';
      fetch('/session').then(() => (new Worker('/worker.js').onmessage = ({ data }) => add(data)));`),
    '/session': { headers: { 'set-cookie': 'visitor=7' } },
    '/worker.js': {
      headers: { 'content-type': 'text/javascript' },
      body: `fetch('/menu').then((response) => response.text()).then(postMessage);`,
    },
    '/menu': (request, response) => response.end(`/for/${request.headers.cookie}`),
  });
  expect(toPaths((await mapJson([site.origin])).list)).toEqual(['/shadow', '/for/visitor=7']);
});

test('no other page, and no image, is fetched', async () => {
  const markup = `<link rel="prefetch" href="/other/1"><iframe src="/other/2"></iframe>
    <script type="speculationrules">{"prefetch": [{"urls": ["/other/3"]}]}</script>
    <img src="/other/4.png">`;
  site = await startSite(buildScriptedPage(`window.open('/other/5'); add('/other/6');`, markup));
  const result = await mapJson([site.origin, '--browser-mode', 'always']);
  expect(toPaths(result.list)).toContain('/other/6');
  expect(getRequestedPaths().filter((path) => /other|favicon/.test(path))).toEqual([]);
});

test('an ordinary page is rendered only under `always`, and nothing is under `never`', async () => {
  site = await startSite({
    ...buildScriptedPage(`add('/scripted');`),
    '/ordinary': buildHtmlPage(
      '<a href="/a">A</a><script>root = document.body</script><script src="/app.js"></script>',
    ),
  });
  const mapPaths = async (path, mode) =>
    toPaths((await mapJson([site.origin + path, '--browser-mode', mode])).list);

  expect(await mapPaths('/ordinary', 'auto')).toEqual(['/a']);
  expect(await mapPaths('/', 'never')).toEqual([]);
  expect(getRequestedPaths()).not.toContain('/app.js');
  expect(await mapPaths('/ordinary', 'always')).toEqual(['/a', '/scripted']);
});

test('a page whose own data fails to load truncates the map', async () => {
  site = await startSite({
    ...buildScriptedPage(`add('/a'); fetch('/menu');`),
    '/menu': { status: 503 },
  });
  const result = await mapJson([site.origin]);
  expect(result).toMatchObject({ list: [`${site.origin}/a`], truncated_by: 'error' });
});

test('a shell whose script is missing truncates the map', async () => {
  site = await startSite({ ...buildScriptedPage(''), '/app.js': { status: 404 } });
  expect(await mapJson([site.origin])).toMatchObject({ list: [], truncated_by: 'error' });
});

test('an event stream, HTTP 401 and a redirect to a non-ASCII path cause no warning', async () => {
  site = await startSite({
    ...buildScriptedPage(`
      new EventSource('/events');
      fetch('/me');
      fetch('/menu').then((response) => response.text()).then(add);`),
    '/events': () => {},
    '/me': { status: 401 },
    '/menu': { status: 302, headers: { location: Buffer.from('/menü').toString('latin1') } },
    '/men%C3%BC': '/a',
  });
  expect(await mapJson([site.origin])).toMatchObject({
    list: [`${site.origin}/a`],
    diagnostics: RENDERED_ONE_PAGE,
  });
});

test('under respectRobotsTxt the browser fetches nothing that is disallowed', async () => {
  site = await startSite({
    ...buildScriptedPage(`add('/a'); fetch('/hop');`),
    '/robots.txt': 'User-agent: *\nDisallow: /private',
    '/hop': { status: 302, headers: { location: '/private/data' } },
  });
  await mapJson([site.origin, ...buildConfigFlag({ respectRobotsTxt: true })]);
  expect(getRequestedPaths()).toContain('/hop');
  expect(getRequestedPaths()).not.toContain('/private/data');
});

test("under respectRobotsTxt the browser first reads another host's robots.txt", async () => {
  const api = await startSite({ '/robots.txt': 'User-agent: *\nDisallow: /private' });
  onTestFinished(() => api.close());
  site = await startSite(
    buildScriptedPage(`add('/a'); fetch('${api.origin}/private'); fetch('${api.origin}/public');`),
  );
  await mapJson([site.origin, ...buildConfigFlag({ respectRobotsTxt: true })]);
  expect(api.requests.map(({ url }) => new URL(url).pathname)).toEqual(['/robots.txt', '/public']);
});

test('compressed scripts and data reach the page decoded', async () => {
  const routes = buildScriptedPage(`fetch('/menu').then((response) => response.text()).then(add);`);
  const { headers, body } = routes['/app.js'];
  routes['/app.js'] = { headers: { ...headers, 'content-encoding': 'gzip' }, body: gzipSync(body) };
  routes['/menu'] = { headers: { 'content-encoding': 'br' }, body: brotliCompressSync('/a') };
  site = await startSite(routes);
  expect(toPaths((await mapJson([site.origin])).list)).toEqual(['/a']);
});
