import Firecrawl from '@mendable/firecrawl-js';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { API_KEY, startServer } from '../support/server.ts';
import {
  buildHtmlPage,
  buildRobotsTxt,
  buildSiteWithSitemap,
  startSite,
  buildUrlset,
} from '../support/site.ts';
import { findClosedOrigin, expectError, startHeldSite, getUrls } from './support.ts';

const LISTED = ['/docs/start', '/docs/api', '/docs-old/api', '/blog/hello'];

let server, site, firecrawl;

beforeAll(async () => {
  site = await startSite((origin) => ({
    ...buildSiteWithSitemap(origin, buildUrlset(LISTED)),
    '/': buildHtmlPage('<a href="/about">About us</a>'),
    '/docs': buildHtmlPage(),
  }));
  server = await startServer({ MAPMILL_WORKSPACE_CONCURRENCY: '1' });
  firecrawl = new Firecrawl({ apiKey: API_KEY, apiUrl: server.origin });
});

afterAll(() => Promise.all([server.stop(), site.close()]));

const toSiteUrls = (...paths) => paths.map((path) => site.origin + path);
const post = (version, body) => server.api.post(`${server.origin}/${version}/map`, body);

test("Firecrawl's SDK maps a site with only its base URL and key changed", async () => {
  const { links } = await firecrawl.map(site.origin);
  expect(getUrls(links)).toEqual(toSiteUrls(...LISTED, '/about'));
  expect(links.at(-1).title).toBe('About us');

  const options = { search: 'docs api', limit: 1, sitemap: 'only', timeout: 20_000 };
  expect(getUrls((await firecrawl.map(site.origin, options)).links)).toEqual(
    toSiteUrls('/docs/api'),
  );
});

test("Firecrawl's v1 client receives links as strings", async () => {
  const response = await firecrawl.v1.mapUrl(site.origin, { ignoreSitemap: true });
  expect(response).toMatchObject({ success: true, links: toSiteUrls('/about') });
});

test('accepts location.country "us-generic" and a fractional timeout', async () => {
  const { body } = await post('v2', {
    url: site.origin,
    location: { country: 'us-generic' },
    timeout: 20_000.5,
  });
  const { config } = await server.api.waitForRun(body.id);
  expect([config.proxy, config.timeout]).toEqual([{ type: 'Basic' }, 20_001]);
});

test('an unsupported Firecrawl endpoint returns an error that names /v2/map', async () => {
  await expect(firecrawl.scrape(site.origin)).rejects.toThrow(/does not scrape.*POST \/v2\/map/);
});

test("Firecrawl's SDK throws mapmill's error message", async () => {
  await expect(firecrawl.map(site.origin, { limit: 10 ** 6 })).rejects.toThrow(
    /limit: must be at most/,
  );
});

test('POST /v2/map ignores attribution fields and returns only the documented fields', async () => {
  const extras = {
    origin: 'sdk',
    integration: null,
    useIndex: false,
    ignoreCache: true,
    search: '',
  };
  const { body } = await post('v2', { url: site.origin, sitemap: 'skip', ...extras });
  expect(body).toEqual({
    success: true,
    id: expect.any(String),
    links: [{ url: `${site.origin}/about`, title: 'About us' }],
    warning: expect.stringMatching(/the links on one page.* followLinks, use POST \/api\/v1\/map/),
  });
});

test("a seed's path narrows the map unless filterByPath is off", async () => {
  const url = `${site.origin}/docs`;
  expect((await post('v1', { url })).body.links).toEqual(toSiteUrls('/docs/start', '/docs/api'));
  expect((await post('v1', { url, excludePaths: ['api'] })).body.links).toEqual(
    toSiteUrls('/docs/start'),
  );
  expect((await post('v1', { url, filterByPath: false })).body.links).toHaveLength(LISTED.length);
});

test('warning reports truncation and unknown options', async () => {
  expect((await post('v2', { url: site.origin, limit: 1 })).body.warning).toMatch(/limit/);
  expect((await post('v2', { url: site.origin, limt: 1 })).body.warning).toMatch(/limt/);
});

test('location.languages sets Accept-Language, and location.country requires a supporting plan', async () => {
  await post('v2', { url: site.origin, location: { languages: ['de-DE', 'en'] } });
  expect(site.requests.at(-1).headers['accept-language']).toBe('de-DE, en');
  const withCountry = await post('v2', { url: site.origin, location: { country: 'DE' } });
  expectError(withCountry, 400, 'INVALID_ATTRIBUTES', /^location.country: /);
});

test('a deadline returns the links found so far, with a warning', async () => {
  const slow = await startSite((origin) => ({
    '/': buildHtmlPage(),
    '/robots.txt': buildRobotsTxt(`${origin}/stalled.xml`, `${origin}/quick.xml`),
    '/stalled.xml': () => {},
    '/quick.xml': buildUrlset(['/found']),
  }));
  onTestFinished(slow.close);
  const { body } = await post('v1', { url: slow.origin, timeout: 5000 });
  expect(body).toMatchObject({ links: [`${slow.origin}/found`], warning: expect.any(String) });
});

test('a map that never starts is a 408, and is cancelled', async () => {
  const gatedSite = await startHeldSite();
  onTestFinished(gatedSite.close);
  const blocker = (await server.api.post('/runs', { url: gatedSite.origin })).body;
  await gatedSite.reached;

  expectError(
    await post('v2', { url: site.origin, timeout: 1 }),
    408,
    'REQUEST_TIMEOUT',
    /never started/,
  );
  expect((await server.api.get('/runs')).body.runs[0]).toMatchObject({
    status: 'cancelled',
    credits_used: 0,
  });
  await server.api.post(`/runs/${blocker.id}/cancel`);
});

test('a map that fails is a 502 with the cause', async () => {
  expectError(
    await post('v2', { url: await findClosedOrigin() }),
    502,
    'MAP_FAILED',
    /SITE_UNREACHABLE/,
  );
});
