// Mock sites for example.com, .org and .net, and the rewriting of examples to use their origins.
import {
  buildHtmlPage,
  buildRobotsTxt,
  buildSitemapIndex,
  startSite,
  buildUrlset,
} from '../support/site.ts';

const EXAMPLE_DOMAINS = ['com', 'org', 'net'];
const EXAMPLE_HOST =
  /(?<![\w./@-])(?:https?:\/\/|(\w+):\/\/)?(?:[\w-]+\.)*example\.(com|org|net)(?![\w-]|\.\w)/g;
const SERVER_ORIGIN = /(?:http:\/\/)?(?:127\.0\.0\.1|localhost):3000/g;
const URL_OR_HOST =
  /\b(?:[a-z]+:\/\/[^\s'"`/,;)]+|localhost:\d+|(?<![\w./@-])[\w.-]+\.(?:com|org|net|io|dev)(?![\w.(-]))/g;

function buildRoutes(origin) {
  const buildEntries = (paths) =>
    paths.map((path) => ({ loc: origin + path, lastmod: '2026-08-01' }));
  const routes = {
    '/robots.txt': buildRobotsTxt(`${origin}/sitemap.xml`),
    '/sitemap.xml': buildSitemapIndex([`${origin}/sitemap-docs.xml`, `${origin}/sitemap-blog.xml`]),
    '/sitemap-docs.xml': buildUrlset(
      buildEntries(['/docs/', '/docs/install', '/docs/api-reference']),
    ),
    '/sitemap-blog.xml': buildUrlset(
      buildEntries(['/blog/', '/blog/hello', '/blog/pricing-update']),
    ),
  };
  const page = buildHtmlPage('<a href="/pricing">Pricing</a> <a href="/about">About</a>');
  return new Proxy(routes, {
    get: (target, path) => target[path] ?? (/^\/[^.]*$/.test(String(path)) ? page : undefined),
  });
}

export async function startMockSites(serverOrigin, apiKey) {
  const sites = await Promise.all(EXAMPLE_DOMAINS.map(() => startSite(buildRoutes)));
  const origins = sites.map((site) => site.origin);
  const allowedOrigins = new Set([serverOrigin, ...origins]);
  return {
    origin: origins[0],
    close: async () => {
      await Promise.all(sites.map((site) => site.close()));
    },

    /** Throws for code that still contains a host other than the test's servers. */
    rewrite(code) {
      const rewritten = code
        .replace(EXAMPLE_HOST, (_host, otherScheme, domain) =>
          origins[EXAMPLE_DOMAINS.indexOf(domain)].replace('http', otherScheme ?? 'http'),
        )
        .replace(SERVER_ORIGIN, serverOrigin)
        .replaceAll('YOUR_API_KEY', apiKey);
      const externalHost = rewritten
        .match(URL_OR_HOST)
        ?.find((url) => !allowedOrigins.has(url.replace(/^\w+:\/\//, 'http://')));
      if (externalHost)
        throw new Error(
          `Example contains the external host ${externalHost}: use example.com, or mark it "not run".`,
        );
      return rewritten;
    },
  };
}
