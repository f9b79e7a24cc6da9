import { fileURLToPath } from 'node:url';
import { DEFAULT_MAX_SITEMAP_BYTES, MapmillError } from '@mapmill/contracts';
import { FetchError, type HttpResponse } from '@mapmill/http';
import { readLocalFile } from '../download/local-file.ts';
import { ABSOLUTE_URL, parseWebUrl, trimZeroWidth } from '@mapmill/urls';
import { BodyText } from '../parsers/body/body-text.ts';
import { SitemapParser } from '../parsers/sitemap/sitemap-parser.ts';

const UNKNOWN_SITE = new URL('https://unknown.invalid');

/** The site of a local sitemap: the origin of its first absolute URL. */
export async function findFileSite(file: URL): Promise<URL> {
  let cause = 'it is not a sitemap, feed or list with an absolute URL';
  try {
    const url = await readLocalFile(file, UNKNOWN_SITE, findFirstUrl);
    if (url) return new URL(url.origin);
  } catch (error) {
    if (!(error instanceof FetchError)) throw error;
    cause = error.message;
  }
  throw new MapmillError('INVALID_ATTRIBUTES', `Cannot map ${fileURLToPath(file)}: ${cause}.`);
}

async function findFirstUrl(response: HttpResponse): Promise<URL | undefined> {
  const parser = new SitemapParser({
    base: response.url,
    strictDetection: false,
    checksProtocol: false,
  });
  const findParsedUrl = () => {
    const { pages, sitemaps } = parser.take();
    return [...pages.flatMap(({ loc, fallbacks = [] }) => [...fallbacks, loc]), ...sitemaps]
      .map(trimZeroWidth)
      .map((loc) => (ABSOLUTE_URL.test(loc) ? parseWebUrl(loc, UNKNOWN_SITE) : undefined))
      .find((url) => url && url.host !== UNKNOWN_SITE.host);
  };
  for await (const text of new BodyText(response, DEFAULT_MAX_SITEMAP_BYTES)) {
    parser.write(text);
    const url = findParsedUrl();
    if (url) return url;
  }
  parser.end(true);
  return findParsedUrl();
}
