// Pages with distinct content, and sites whose responses are computed from the URL.
import { SITE, anchors, mapWeb } from './web.ts';

const HTML = { 'content-type': 'text/html; charset=utf-8' };

/** A page in a theme. `links` are in its main content, and `menu` is outside it. */
export function buildPage(title, links = [], { text, head = '', menu = ['/'], lang = 'en' } = {}) {
  const main = `<h1>${title}</h1><p>${text ?? `Information about ${title}.`}</p>${anchors(...links)}`;
  const body = `<!doctype html><html lang="${lang}"><head><title>${title} | Acme</title>${head}</head><body><nav>${anchors(...menu)}</nav><main>${main}</main><footer>Acme Ltd</footer></body></html>`;
  return { headers: HTML, body };
}

/** Routes for pages with distinct content, from `{ path: [links] }`. */
export const buildPages = (linksByPath) =>
  Object.fromEntries(
    Object.entries(linksByPath).map(([path, links], index) => [
      path,
      buildPage(`Topic ${index}`, links),
    ]),
  );

export const buildCanonical = (path) => ({ head: `<link rel="canonical" href="${path}">` });

/** `routes`, with `respond(url)` for every other URL. If that returns undefined, the status is 404. */
export const withFallback = (routes, respond) =>
  new Proxy(routes, {
    get(_routes, key) {
      const url = URL.parse(String(key));
      return url
        ? (routes[url.href] ?? routes[url.pathname + url.search] ?? respond(url))
        : undefined;
    },
  });

export const createList = (count, createItem) =>
  Array.from({ length: count }, (_, index) => createItem(index));

/** Maps with `followLinks: "always"`, and adds the sorted `paths` of the links. */
export async function crawlWeb(routes, options) {
  const result = await mapWeb(routes, { followLinks: 'always', maxPages: 500, ...options });
  return { ...result, paths: result.urls.map((url) => url.replace(SITE, '')).toSorted() };
}
