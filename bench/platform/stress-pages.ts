// Sites for concurrent audits. Pages are generated per request, so they use no memory in between.
import { crc32 } from 'node:zlib';
import { buildUrlset } from '../site/site-files.ts';

export interface StressSite {
  get(path: string): Buffer | string | undefined;
}

const PRODUCT_COUNT = 2000;
const PARAGRAPH = `<div class="section"><p>${'Some <em>ordinary</em> text. '.repeat(33)}</p></div>\n`;

const buildText = (bytes: number) => PARAGRAPH.repeat(Math.ceil(bytes / PARAGRAPH.length));

function buildLinks(count: number, getId: (index: number) => number | string): string {
  const buildLink = (index: number) => `<a href="/page/${getId(index)}">Item ${index}</a>\n`;
  return Array.from({ length: count }, (_, index) => buildLink(index)).join('');
}

/** Serves `/` and every path under `/page/`. `buildBody` receives a hash of the path. */
function createPageSite(buildBody: (hash: number) => string, sitemap?: string): StressSite {
  return {
    get(path) {
      if (path === '/sitemap.xml') return sitemap;
      if (path !== '/' && !path.startsWith('/page/')) return undefined;
      const head = `<head><title>Page ${path}</title></head>`;
      return `<!doctype html><html>${head}<body><h1>${path}</h1>${buildBody(crc32(path))}</body></html>`;
    },
  };
}

/** 200 interlinked pages of 9 MB each. */
export function createLargePageSite(): StressSite {
  const body = buildLinks(200, (index) => index) + buildText(9e6);
  return createPageSite(() => body);
}

/** Every page has 50,000 links that no other page has. */
export function createManyLinksSite(): StressSite {
  const template = buildLinks(50_000, (index) => `@-${index}`);
  return createPageSite((hash) => template.replaceAll('@', hash.toString(36)));
}

/** Product pages of about 100 kB, with a menu of 150 links and 24 related products, and a sitemap. */
export function createShopSite(): StressSite {
  const template = `<nav>${buildLinks(150, (index) => index)}</nav>${buildText(90_000)}`;
  const paths = Array.from({ length: PRODUCT_COUNT }, (_, index) => `/page/${index}`);
  return createPageSite(
    (hash) => template + buildLinks(24, (index) => (hash + index * 83) % PRODUCT_COUNT),
    buildUrlset(paths),
  );
}
