import type { RequestListener } from 'node:http';
import { gzipSync } from 'node:zlib';
import { pageCount, getPageDate, pagePath, type SiteShape } from './site-shape.ts';

export interface SiteFile {
  type: string;
  body: Buffer;
  cacheControl?: string;
}

const PROLOG = '<?xml version="1.0" encoding="UTF-8"?>\n';
const NAMESPACE = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"';
const EXTENSIONS = [
  'xmlns:image="http://www.google.com/schemas/sitemap-image/1.1"',
  'xmlns:video="http://www.google.com/schemas/sitemap-video/1.1"',
  'xmlns:xhtml="http://www.w3.org/1999/xhtml"',
].join(' ');
const LANGUAGES = ['de', 'es', 'fr', 'it', 'ja', 'ko', 'nl', 'pl', 'pt', 'sv', 'tr', 'zh'];
const INTRODUCTION = `<p>${'Some ordinary text. '.repeat(25)}</p>`;

/** Builds a site's files, keyed by path: a home page, robots.txt, an index and its sitemaps. */
export function buildSiteFiles(shape: SiteShape, origin: string): Map<string, SiteFile> {
  const files = new Map<string, SiteFile>();
  let children = '';
  for (let document = 0; document < shape.documents; document += 1) {
    const path = `/sitemap-${document}.xml${shape.gzip ? '.gz' : ''}`;
    const xml = createFile(
      'application/xml',
      buildSitemap(shape, origin, document * shape.entriesEach),
    );
    files.set(path, shape.gzip ? { type: 'application/gzip', body: gzipSync(xml.body) } : xml);
    children += `<sitemap><loc>${origin}${path}</loc></sitemap>\n`;
  }
  const index = `${PROLOG}<sitemapindex ${NAMESPACE}>\n${children}</sitemapindex>\n`;
  const rules = Array.from({ length: shape.robotsRules ?? 0 }, (_, n) =>
    n % 10 === 0 ? `Disallow: /*filter${n}=*\n` : `Disallow: /tools/retired-${n}/\n`,
  ).join('');
  return files
    .set('/', buildHtmlPage('Home', ''))
    .set('/robots.txt', buildRobotsTxt(origin, rules))
    .set('/sitemap.xml', createFile('application/xml', index));
}

/** Serves `files` by path, each after a delay. */
export function createFileHandler(
  files: Map<string, SiteFile>,
  latencyMs: number,
): RequestListener {
  return (request, response) => {
    const siteFile = files.get(request.url ?? '');
    const respond = () => {
      if (siteFile?.cacheControl) response.setHeader('cache-control', siteFile.cacheControl);
      response.writeHead(siteFile ? 200 : 404, { 'content-type': siteFile?.type ?? 'text/plain' });
      response.end(siteFile?.body ?? 'Not found');
    };
    if (latencyMs > 0) setTimeout(respond, latencyMs);
    else respond();
  };
}

export function createFile(type: string, text: string): SiteFile {
  return { type, body: Buffer.from(text) };
}

export function buildHtmlPage(title: string, body: string, headElements = ''): SiteFile {
  const head = `<head><title>${title}</title>${headElements}</head>`;
  return createFile(
    'text/html',
    `<!doctype html><html>${head}<body>${INTRODUCTION}${body}</body></html>`,
  );
}

export function buildRobotsTxt(origin: string, rules = ''): SiteFile {
  return createFile(
    'text/plain',
    `User-agent: *\nAllow: /\n${rules}Sitemap: ${origin}/sitemap.xml\n`,
  );
}

export function buildUrlset(urls: string[]): string {
  const entries = urls.map((url) => `<url><loc>${url}</loc></url>\n`);
  return `${PROLOG}<urlset ${NAMESPACE}>\n${entries.join('')}</urlset>\n`;
}

function buildSitemap(shape: SiteShape, origin: string, firstEntry: number): string {
  const entries = Array.from({ length: shape.entriesEach }, (_, index) =>
    buildEntry(shape, origin, (firstEntry + index) % pageCount(shape)),
  );
  return `${PROLOG}<urlset ${NAMESPACE} ${EXTENSIONS}>\n${entries.join('')}</urlset>\n`;
}

function buildEntry(shape: SiteShape, origin: string, page: number): string {
  const path = pagePath(shape, page);
  if (shape.bareEntries) return `<url><loc>${origin}${path}</loc></url>\n`;
  const lines = [
    `<loc>${origin}${path}</loc>`,
    `<lastmod>${getPageDate(page)}</lastmod>`,
    '<changefreq>weekly</changefreq>',
  ];
  if (page % 4 === 0) {
    lines.push(`<image:image><image:loc>${origin}${path}.jpg</image:loc></image:image>`);
  }
  if (shape.heavyMarkup) lines.push(...buildAlternates(origin, path), ...buildVideo(origin + path));
  return `<url>\n ${lines.join('\n ')}\n</url>\n`;
}

function buildAlternates(origin: string, path: string): string[] {
  return LANGUAGES.map(
    (code) => `<xhtml:link rel="alternate" hreflang="${code}" href="${origin}/${code}${path}"/>`,
  );
}

function buildVideo(url: string): string[] {
  return [
    '<video:video>',
    `<video:thumbnail_loc>${url}.png</video:thumbnail_loc>`,
    '<video:title>Unpacking &amp; first use</video:title>',
    `<video:description><![CDATA[${'See <b>how</b> it works. '.repeat(12)}]]></video:description>`,
    `<video:content_loc>${url}.mp4</video:content_loc>`,
    '</video:video>',
  ];
}
