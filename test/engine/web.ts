// Mock sites for one test: a loopback server that the client uses as its proxy for every host.
import { CrawlerClient } from '@mapmill/crawler';
import { expect, onTestFinished } from 'vitest';
import { FakeClock } from '../support/fake-clock.ts';
import {
  buildHtmlPage,
  buildSiteWithSitemap,
  buildSitemapIndex,
  startSite,
} from '../support/site.ts';

export const SITE = 'http://site.test';
export const at = (...paths) => paths.map((path) => SITE + path);
export const AB = at('/a', '/b');
/** The nonexistent URL that a crawl requests to recognise soft 404s. */
export const PROBE_URL = `${SITE}/mapmill-nonexistent-page-7c1e5b`;

export async function startWeb(routes, clientOptions = {}) {
  const server = await startSite(routes);
  onTestFinished(() => server.close());
  const client = new CrawlerClient({
    proxy: server.origin,
    proxyResolvesNames: true,
    ...clientOptions,
  });
  const requested = (): string[] => server.requests.map((request) => request.url);
  return { server, client, requested };
}

/** Adds the plain `urls`, the diagnostics' `codes` and the server's `requests` to a map's result. */
function extendResult(result, { requests }) {
  return {
    ...result,
    urls: result.links.map((link) => link.url),
    codes: result.diagnostics.map((diagnostic) => diagnostic.code),
    requests,
    requested: requests.map((request) => request.url),
  };
}

export async function mapWeb(routes, { seed = SITE, ...options } = {}) {
  const { client, server } = await startWeb(routes);
  return extendResult(await client.map(seed, { browserMode: 'never', ...options }), server);
}

/** Starts a map on a `FakeClock`, so that no timeout expires until the test advances the clock. */
export async function startTimedMap(routes, { seed = SITE, ...options } = {}) {
  const clock = new FakeClock();
  const { client, server } = await startWeb(routes, { clock });
  let progress = {};
  let isSettled = false;
  const onProgress = (counts) => (progress = counts);
  const result = client
    .map(seed, { browserMode: 'never', onProgress, ...options })
    .then((mapResult) => extendResult(mapResult, server))
    .finally(() => (isSettled = true));
  return {
    clock,
    server,
    result,
    waitForProgress: (counts) => expect.poll(() => progress).toMatchObject(counts),
    /** Waits until exactly one timer of `delayMs` is pending. */
    waitForTimer: (delayMs) => expect.poll(() => clock.countTimers(delayMs)).toBe(1),
    /** Advances the clock until the map ends. Call it when only stalled requests remain. */
    async runToEnd() {
      for (;;) {
        if (isSettled) return result;
        await clock.advance(100);
      }
    },
  };
}

export const withSitemap = (sitemap, more = {}) => ({
  ...buildSiteWithSitemap(SITE, sitemap),
  ...more,
});

/** A site whose index lists one document for each of `children`, as /0.xml, /1.xml and so on. */
export function withChildren(children, more = {}) {
  const routes = Object.fromEntries(children.map((child, index) => [`/${index}.xml`, child]));
  return withSitemap(buildSitemapIndex(at(...Object.keys(routes))), { ...routes, ...more });
}

export const redirect = (location, status = 301) => ({ status, headers: { location } });
export const stall = () => {};
export const reset = (request) => request.socket.destroy();

/** Sends `start` of a longer body, then resets the connection. */
export const resetAfter = (start) => (request, response) =>
  response.write(start, () => request.socket.destroy());

/** Responds to each request with the next of `responses`, and repeats the last one. */
export function respondInSequence(...responses) {
  return (request, response) => {
    const next = responses.length > 1 ? responses.shift() : responses[0];
    if (typeof next === 'function') next(request, response);
    else response.writeHead(next.status ?? 200, next.headers).end(next.status ? next.body : next);
  };
}

/** Sends `start`, and then repeats `chunk` until the client disconnects. */
export const repeatForever = (start, chunk) => (_request, response) => {
  const block = Buffer.from(chunk.repeat(Math.ceil(65_536 / chunk.length)));
  const fillBuffer = () => {
    while (!response.destroyed && response.write(block));
  };
  response.on('drain', fillBuffer).write(start);
  fillBuffer();
};

export const anchors = (...hrefs) => hrefs.map((href) => `<a href="${href}">Link</a>`).join('');

/** Routes for pages that contain only links, from `{ path: [links] }`. */
export const linked = (pages) =>
  Object.fromEntries(
    Object.entries(pages).map(([path, links]) => [path, buildHtmlPage(anchors(...links))]),
  );
