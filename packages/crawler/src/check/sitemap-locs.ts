import { DEFAULT_MAX_SITEMAP_BYTES, MapmillError } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import { BodyText } from '../parsers/body/body-text.ts';
import { SitemapParser } from '../parsers/sitemap/sitemap-parser.ts';

const UNKNOWN_SITE = new URL('https://unknown.invalid');

/**
 * The URL of every entry of a sitemap or feed, in order and unfiltered. Throws `INVALID_ATTRIBUTES`,
 * with `name` in the message, unless the document is complete and has pages.
 */
export async function parseSitemapLocs(bytes: Buffer, name: string): Promise<string[]> {
  const chunks = [bytes];
  const response = { headers: {}, read: async () => chunks.pop() };
  const body = new BodyText(response, DEFAULT_MAX_SITEMAP_BYTES);
  const parser = new SitemapParser({
    base: UNKNOWN_SITE,
    strictDetection: false,
    checksProtocol: false,
  });
  const locs: string[] = [];
  let childCount = 0;
  function takeEntries(): void {
    const { pages, sitemaps } = parser.take();
    // A relative URL of a feed is resolved against the base, which the file does not have.
    for (const { loc } of pages) locs.push(loc.replace(`${UNKNOWN_SITE.origin}/`, '/'));
    childCount += sitemaps.length;
  }
  for await (const text of body) {
    parser.write(text);
    takeEntries();
  }
  const isComplete = parser.end(!body.error);
  takeEntries();

  function reject(problem: string): never {
    throw new MapmillError('INVALID_ATTRIBUTES', `${name} ${problem}.`);
  }
  const cause = body.error?.cause ?? parser.exceededLimit;
  if (cause) reject(`cannot be read completely: ${cause}`);
  if (!parser.format) reject('is not a sitemap or feed');
  if (!isComplete) reject('is truncated');
  if (parser.lostEntries > 0) {
    reject(`has ${formatCount(parser.lostEntries, 'malformed entry', 'malformed entries')}`);
  }
  if (childCount > 0) {
    reject('is a sitemap index. List its pages with mapmill map, and check the saved map');
  }
  if (locs.length === 0) reject('has no entries');
  return locs;
}
