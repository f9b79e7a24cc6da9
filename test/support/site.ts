// Mock websites on loopback. One server responds directly and as an HTTP proxy for any host
// name, so that a site can have subdomains and a CDN without DNS.
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';

/**
 * `routes` maps a path (any host) or an absolute URL to a body, to `{ status, headers, body }` or to
 * a `(request, response)` handler. It may be a function of the site's origin, and may be changed
 * later through `site.routes`. With `tls: { key, cert }` the site serves HTTPS.
 */
export async function startSite(routes = {}, { host = '127.0.0.1', tls } = {}) {
  const scheme = tls ? 'https' : 'http';
  const sockets = new Set();
  const site = { origin: '', routes: {}, requests: [], openConnections: () => sockets.size, close };

  const server = tls ? https.createServer(tls) : http.createServer();
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket));
  });
  server.on('request', (request, response) => {
    const url = new URL(request.url, `${scheme}://${request.headers.host}`);
    site.requests.push({ url: url.href, headers: request.headers });
    const route = site.routes[url.href] ?? site.routes[url.pathname + url.search];
    if (typeof route === 'function') return route(request, response);

    const isBody = typeof route === 'string' || Buffer.isBuffer(route);
    const reply = isBody ? { body: route } : (route ?? { status: 404, body: 'Not found' });
    response.writeHead(reply.status ?? 200, reply.headers).end(reply.body);
  });

  async function close() {
    for (const socket of sockets) socket.destroy();
    await new Promise((resolve) => server.close(resolve));
  }

  site.origin = `${scheme}://${host}:${await listenOnNewPort(server, host)}`;
  site.routes = typeof routes === 'function' ? routes(site.origin) : routes;
  return site;
}

const usedPorts = new Set();

/** Never reuses a port: a shared mapmill server would attribute the previous site's runs to this one. */
async function listenOnNewPort(server, host) {
  for (;;) {
    await once(server.listen(0, host), 'listening');
    const { port } = server.address();
    if (!usedPorts.has(port)) {
      usedPorts.add(port);
      return port;
    }
    await once(server.close(), 'close');
  }
}

function buildXmlList(root, element, entries) {
  const items = entries.map((entry) => {
    const fields = Object.entries(typeof entry === 'string' ? { loc: entry } : entry);
    const children = fields.map(([name, value]) => `<${name}>${String(value)}</${name}>`);
    return `<${element}>${children.join('')}</${element}>\n`;
  });
  const open = `<${root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`;
  return `<?xml version="1.0" encoding="UTF-8"?>\n${open}\n${items.join('')}</${root}>\n`;
}

/** Entries are URLs, or objects such as `{ loc, lastmod }`. */
export const buildUrlset = (entries) => buildXmlList('urlset', 'url', entries);
export const buildSitemapIndex = (entries) => buildXmlList('sitemapindex', 'sitemap', entries);

export const buildRobotsTxt = (...sitemaps) =>
  ['User-agent: *', 'Disallow:', ...sitemaps.map((url) => `Sitemap: ${url}`), ''].join('\n');

export const buildHtmlPage = (body = '', head = '') => ({
  headers: { 'content-type': 'text/html; charset=utf-8' },
  body: `<!doctype html><html><head><title>Welcome</title>${head}</head><body><p>${'An ordinary page with text. '.repeat(20)}</p>${body}</body></html>`,
});

export const buildPageUrls = (origin, count, first = 0) =>
  Array.from({ length: count }, (_, index) => `${origin}/page/${first + index}`);

/** Routes for a site with a home page and one declared sitemap. */
export const buildSiteWithSitemap = (origin, sitemap) => ({
  '/': buildHtmlPage(),
  '/robots.txt': buildRobotsTxt(`${origin}/sitemap.xml`),
  '/sitemap.xml': sitemap,
});

/** A route that blocks every request until `open()` is called, and then responds with `body`. */
export function createGate(body) {
  const opened = Promise.withResolvers();
  const reached = Promise.withResolvers();
  return {
    reached: reached.promise,
    open: () => opened.resolve(),
    route: (_request, response) => {
      reached.resolve();
      void opened.promise.then(() => response.end(body));
    },
  };
}
