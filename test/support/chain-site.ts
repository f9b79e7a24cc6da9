import { onTestFinished } from 'vitest';
import { waitUntil } from './server.ts';
import { buildHtmlPage, startSite } from './site.ts';

/**
 * A site without a sitemap, on which each of `count` pages links to the next. Pages after the
 * `openCount`th do not respond until `open` is called with a higher count.
 */
export async function startChainSite(count, openCount = count) {
  const blocked = new Map();
  const getPath = (index) => (index === 0 ? '/' : `/chapter-${index}`);
  const routes = Array.from({ length: count }, (_, index) => {
    const link = index + 1 < count ? `<a href="${getPath(index + 1)}">Next</a>` : '';
    const { headers, body } = buildHtmlPage(`<h1>Chapter ${index}</h1>${link}`);
    function respond(response) {
      if (index < openCount) response.writeHead(200, headers).end(body);
      else blocked.set(response, () => respond(response));
    }
    return [getPath(index), (_request, response) => respond(response)];
  });
  const site = await startSite(Object.fromEntries(routes));
  onTestFinished(site.close);

  const urls = routes.map(([path]) => site.origin + path);
  const countRequests = (index) => site.requests.filter(({ url }) => url === urls[index]).length;
  return {
    ...site,
    urls,
    getRequestCounts: () => urls.map((_, index) => countRequests(index)),
    /** Waits until the first blocked page has been requested `requestCount` times. */
    waitUntilBlocked: (requestCount = 1) =>
      waitUntil(() => countRequests(openCount) >= requestCount),
    open(newOpenCount = count) {
      openCount = newOpenCount;
      const responders = [...blocked.values()];
      blocked.clear();
      for (const respond of responders) respond();
    },
  };
}
