import { deepStrictEqual } from 'node:assert';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { formatCount } from '@mapmill/text';
import { formatMs, type Measurements } from '../platform/measure.ts';
import type { Platform } from '../platform/platform.ts';

const ENTRIES_PER_SITEMAP = 5000;
const CHILDREN_PER_PAGE = 10;
const PARAGRAPHS_PER_PAGE = 150;
const XML_NAMESPACE = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"';

type Kind = 'sitemap' | 'crawl';

/** Compares the second check of an unchanged site that sends ETags with the first. */
export async function measureUnchangedSite(
  { client: { monitors } }: Platform,
  kind: Kind,
  pageCount: number,
): Promise<Measurements> {
  const sockets: Socket[] = [];
  const server = createServer(({ url = '/', headers }, response) => {
    const origin = `http://${headers.host}`;
    const buildBody = findDocument(kind, pageCount, origin, url);
    const etag = `"${hash('md5', url)}"`;
    if (!buildBody) response.writeHead(404).end();
    else if (headers['if-none-match'] === etag) response.writeHead(304, { etag }).end();
    else {
      const type = url.endsWith('.xml') ? 'application/xml' : 'text/html';
      response.writeHead(200, { etag, 'content-type': type }).end(buildBody());
    }
  }).on('connection', (socket) => sockets.push(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  /** Includes response headers. */
  const countBytes = (): number => sockets.reduce((sum, socket) => sum + socket.bytesWritten, 0);

  try {
    const { id } = await monitors.create({
      urls: [`http://127.0.0.1:${(server.address() as AddressInfo).port}`],
      schedule: { cron: '0 0 29 2 *' },
      config: kind === 'crawl' ? { followLinks: 'always', checkPages: true } : {},
    });
    async function measureCheck() {
      const startBytes = countBytes();
      const check = await monitors.waitForCheck(id, (await monitors.check(id)).id);
      const { total, added, removed, changed, unlisted } = check;
      deepStrictEqual([total, added + removed + changed + unlisted], [pageCount, 0]);
      const ms = Date.parse(check.completed_at ?? '') - Date.parse(check.created_at);
      return { ms, bytes: countBytes() - startBytes };
    }
    const first = await measureCheck();
    const second = await measureCheck();

    const label = `An unchanged site of ${formatCount(pageCount, kind === 'crawl' ? 'crawled page' : 'sitemap URL')}`;
    return {
      [`${label}: bytes`]: `${((100 * second.bytes) / first.bytes).toFixed(2)}% of ${(first.bytes / 1e6).toFixed(1)} MB`,
      [`${label}: time`]: `${formatMs(second.ms)} after ${formatMs(first.ms)} (${(first.ms / second.ms).toFixed(1)}x)`,
    };
  } finally {
    server.close().closeAllConnections();
  }
}

/** Returns a function that builds the body at `path`, or undefined if there is none. */
function findDocument(kind: Kind, pageCount: number, origin: string, path: string) {
  const listRange = (start: number, length: number, end: number): number[] =>
    Array.from({ length: Math.max(0, Math.min(length, end - start)) }, (_, index) => start + index);
  const getPath = (page: number): string =>
    page === 0 ? '/' : `/${hash('md5', `${page}`).replaceAll(/\d/g, 'x')}/${page}`;
  const number = Number(/(\d+)(?:\.xml)?$/.exec(path)?.[1] ?? 0);

  if (path === getPath(number) && number < pageCount) {
    const children = listRange(
      number * CHILDREN_PER_PAGE + 1,
      CHILDREN_PER_PAGE,
      kind === 'crawl' ? pageCount : 0,
    );
    return (): string => {
      const links = children.map((page) => `<a href="${getPath(page)}">Article ${page}</a>`);
      const text = `<p>${hash('sha512', path)} is the text of article ${number}.</p>`;
      return `<!doctype html><title>Article ${number}</title><main>${text.repeat(PARAGRAPHS_PER_PAGE)}${links.join('')}</main>`;
    };
  }
  if (kind === 'crawl' || !path.endsWith('.xml')) return undefined;
  if (path === '/sitemap.xml') {
    const entries = listRange(0, Infinity, Math.ceil(pageCount / ENTRIES_PER_SITEMAP)).map(
      (index) => `<sitemap><loc>${origin}/${index}.xml</loc></sitemap>`,
    );
    return (): string => `<sitemapindex ${XML_NAMESPACE}>${entries.join('')}</sitemapindex>`;
  }
  return (): string => {
    const entries = listRange(number * ENTRIES_PER_SITEMAP, ENTRIES_PER_SITEMAP, pageCount).map(
      (page) => `<url><loc>${origin}${getPath(page)}</loc><lastmod>2026-01-01</lastmod></url>`,
    );
    return `<urlset ${XML_NAMESPACE}>${entries.join('')}</urlset>`;
  };
}
