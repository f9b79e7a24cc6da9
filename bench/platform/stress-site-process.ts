// Serves one kind of resource-intensive site on many loopback addresses, until the parent exits.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { gzipSync } from 'node:zlib';
import {
  createLargePageSite,
  createManyLinksSite,
  createShopSite,
  type StressSite,
} from './stress-pages.ts';

const createXmlBuilder = (root: string, entry: string) => (paths: string[]) =>
  `<${root}>${paths.map((path) => `<${entry}><loc>${path}</loc></${entry}>`).join('')}</${root}>`;
const buildUrlset = createXmlBuilder('urlset', 'url');
const buildSitemapIndex = createXmlBuilder('sitemapindex', 'sitemap');

const generateArray = <Item>(count: number, item: (index: number) => Item): Item[] =>
  Array.from({ length: count }, (_, index) => item(index));

/** Builds an index of `count` gzipped sitemaps. URLs are relative, so that all hosts share the bodies. */
function buildIndexFiles(
  count: number,
  child: (index: number) => string,
): Map<string, Buffer | string> {
  const children = generateArray(
    count,
    (index) => [`/${index}.xml.gz`, gzipSync(child(index), { level: 1 })] as const,
  );
  return new Map<string, Buffer | string>([
    ['/sitemap.xml', buildSitemapIndex(children.map(([path]) => path))],
    ...children,
  ]);
}

const SITES = {
  largePages: createLargePageSite,
  manyLinks: createManyLinksSite,
  shop: createShopSite,
  nested: () => new Map([['/sitemap.xml', gzipSync(`<urlset>${'<a>'.repeat(350_000)}`)]]),
  endless() {
    const body = gzipSync(`<urlset><url><loc>/${'a'.repeat(90e6)}`, { level: 1 });
    const paths = generateArray(40, (index) => `/${index}.xml.gz`);
    return new Map<string, Buffer | string>([
      ['/sitemap.xml', buildSitemapIndex(paths)],
      ...paths.map((path) => [path, body] as const),
    ]);
  },
  long: () =>
    buildIndexFiles(4, (child) =>
      buildUrlset(generateArray(5000, (page) => `/${child}/${page}/`.padEnd(7970, 'x'))),
    ),
  million: () =>
    buildIndexFiles(20, (child) =>
      buildUrlset(generateArray(50_000, (page) => `/shop/${child}/item-${page}`)),
    ),
  sitemaps: () =>
    new Map([
      [
        '/sitemap.xml',
        buildSitemapIndex(generateArray(50_000, (child) => `/${child}/`.padEnd(450, 'x'))),
      ],
    ]),
};

export type StressKind = keyof typeof SITES;

process.on('disconnect', () => process.exit());
const [{ kind, count }] = (await once(process, 'message')) as [{ kind: StressKind; count: number }];
const site: StressSite = SITES[kind]();

const origins: string[] = [];
for (let index = 0; index < count; index += 1) {
  const host = `127.0.${1 + Math.floor(index / 250)}.${1 + (index % 250)}`;
  const server = createServer((request, response) => {
    const path = request.url ?? '';
    const body = site.get(path);
    if (!path.includes('.')) response.setHeader('content-type', 'text/html; charset=utf-8');
    response.writeHead(body ? 200 : 404).end(body);
  });
  await once(server.listen(0, host), 'listening');
  origins.push(`http://${host}:${(server.address() as AddressInfo).port}`);
}
process.send?.(origins);
