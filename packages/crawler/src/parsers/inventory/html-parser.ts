import { decodeText, walkTags } from '../html/html-tags.ts';
import { PageMetadata } from '../html/page-metadata.ts';
import { PageOutline } from '../html/page-outline.ts';

/** The href and text of each link in `html` that leads to another document. */
export async function readLinks(html: string, url: URL): Promise<[href: string, text: string][]> {
  const outline = new PageOutline(new PageMetadata({}, url));
  await walkTags(html, outline);
  return outline.anchors
    .filter(({ href }) => !href.startsWith('#'))
    .map(({ href, rawText }) => [href, decodeText(rawText).trim()]);
}

/** The text of a title that may contain tags and character references. */
export function stripMarkup(html = ''): string {
  return decodeText(html.replace(/<\/?[a-z][^<>]*>/gi, ''));
}
