import { parseInstant, type Link } from '@mapmill/contracts';
import { getIndexableUrl } from './indexability.ts';
import type { LinkBatches } from './map-metadata.ts';
import { SITEMAP_LIMITS } from './sitemap-limits.ts';

const NAMESPACE = 'http://www.sitemaps.org/schemas/sitemap/0.9';
const formatOpeningTag = (root: string): string =>
  `<?xml version="1.0" encoding="UTF-8"?>\n<${root} xmlns="${NAMESPACE}">\n`;
const URLSET_START = formatOpeningTag('urlset');
const URLSET_END = '</urlset>\n';

/** The protocol requires a `loc` of fewer than 2,048 characters. */
const MAX_LOC_LENGTH = 2047;
/** Characters that a WHATWG URL may contain after the host but RFC 3986 does not allow. */
const INVALID_URI_CHARACTERS = /%(?![\da-f]{2})|[^\w\-.~!$&'()*+,;=:@/?%]/giu;
const DATE_AND_TIME =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?$/;
const FREQUENCY = /^(?:always|hourly|daily|weekly|monthly|yearly|never)$/;

export const SITEMAP_INDEX_NAME = 'sitemap.xml';

/** The links exceed `SITEMAP_LIMITS` for a single sitemap. */
export class SitemapTooLargeError extends Error {}

/** Text to append to the file `name`. The chunks of one file are consecutive. */
export interface SitemapChunk {
  name: string;
  text: string;
}

/** Yields one sitemap, one chunk for each batch. On overflow, closes the document and throws. */
export async function* generateSitemapXml(batches: LinkBatches): AsyncGenerator<string> {
  for await (const { name, text } of generateUrlsets(batches)) {
    if (name !== getPartName(1)) {
      throw new SitemapTooLargeError('A sitemap can contain at most 50,000 URLs and 50 MiB.');
    }
    yield text;
  }
}

/**
 * Yields sitemap-1.xml, sitemap-2.xml and so on, followed by an index if there are several.
 * `getBaseUrl` returns the URL at which the files are served; it is called last, after the map has
 * resolved its site.
 */
export async function* generateSitemapFiles(
  batches: LinkBatches,
  getBaseUrl: () => string,
): AsyncGenerator<SitemapChunk> {
  const names = new Set<string>();
  for await (const chunk of generateUrlsets(batches)) {
    names.add(chunk.name);
    yield chunk;
  }
  if (names.size === 1) return;
  const entries = [...names].map(
    (name) =>
      `<sitemap>${formatElement('loc', toUri(new URL(name, getBaseUrl()).href))}</sitemap>\n`,
  );
  const text = `${formatOpeningTag('sitemapindex')}${entries.join('')}</sitemapindex>\n`;
  yield { name: SITEMAP_INDEX_NAME, text };
}

async function* generateUrlsets(batches: LinkBatches): AsyncGenerator<SitemapChunk> {
  const createPart = (number: number) => ({
    number,
    entries: 0,
    bytes: URLSET_START.length + URLSET_END.length,
  });
  let part = createPart(1);
  let text = URLSET_START;
  for await (const batch of batches) {
    for (const link of batch) {
      // An entry is ASCII, so its length equals its size in bytes.
      const entry = formatEntry(link);
      if (!entry) continue;
      if (
        part.entries === SITEMAP_LIMITS.entries ||
        part.bytes + entry.length > SITEMAP_LIMITS.bytes
      ) {
        yield { name: getPartName(part.number), text: text + URLSET_END };
        part = createPart(part.number + 1);
        text = URLSET_START;
      }
      text += entry;
      part.entries += 1;
      part.bytes += entry.length;
    }
    yield { name: getPartName(part.number), text };
    text = '';
  }
  yield { name: getPartName(part.number), text: text + URLSET_END };
}

function getPartName(number: number): string {
  return `sitemap-${number}.xml`;
}

function formatEntry(link: Link): string | undefined {
  const { changefreq = '', priority = Number.NaN } = link;
  const url = hasTransientError(link) ? link.url : getIndexableUrl(link);
  const loc = url && toUri(url);
  if (!loc || loc.length > MAX_LOC_LENGTH) return undefined;
  const fields = [
    formatElement('loc', loc),
    formatElement('lastmod', formatW3cDate(link.lastmod ?? '')),
    FREQUENCY.test(changefreq) ? formatElement('changefreq', changefreq) : '',
    priority >= 0 && priority <= 1
      ? formatElement('priority', String(Number(priority.toFixed(6))))
      : '',
  ];
  return `<url>${fields.join('')}</url>\n`;
}

/** A page stays in the sitemap if its check failed for a reason that may be temporary. */
function hasTransientError({ status_code: status, error }: Link): boolean {
  return status === undefined ? error !== undefined : status === 429 || status >= 500;
}

function toUri(url: string): string {
  const pathStart = url.indexOf('/', 'https://'.length);
  const [path = '', ...route] = url.slice(pathStart).split('#');
  const escapeText = (text: string): string =>
    text.replace(INVALID_URI_CHARACTERS, (character) => encodeURIComponent(character));
  return (
    url.slice(0, pathStart) +
    escapeText(path) +
    (route.length > 0 ? `#${escapeText(route.join('#'))}` : '')
  );
}

/**
 * Returns a date that is valid in both the W3C profile and the sitemap schema: a day, or a time
 * with seconds and a zone.
 */
function formatW3cDate(lastmod: string): string {
  const [, day = '', time, seconds = ':00', zone = 'Z'] = DATE_AND_TIME.exec(lastmod) ?? [];
  if (Number.isNaN(parseInstant(lastmod))) return '';
  return time ? `${day}T${time}${seconds}${zone.replace(/(?<=[+-]\d\d)(?=\d)/, ':')}` : day;
}

function formatElement(name: string, text: string): string {
  return text && `<${name}>${text.replaceAll('&', '&amp;').replaceAll("'", '&apos;')}</${name}>`;
}
