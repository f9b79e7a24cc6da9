import { parseWebUrl } from '@mapmill/urls';

const SITEMAP_LINE = /(?:^|>)[ \t\uFEFF\u00A0]*site-?maps?(?:[ \t]*:|[ \t]+(?=http))([^\r\n<]*)/gim;
/** Line ends that a template or an RTF editor wrote as literal text. */
const LITERAL_LINE_END = /\\[rn]|[\\}]$/gm;
/** A single-line form field replaces line ends with spaces. */
const COLLAPSED_LINE_END = /[ \t](?=(?:user-agent|(?:dis)?allow|crawl-delay|host):)/gi;
/** Before an absolute URL, the key is recognised at any position in a line. */
const LABEL = /site-?maps?[ \t]?[:：][ \t]{0,8}<?(?=https?:)/gi;
const BARE_URL = /^[ \t]{0,8}(?=https?:\/\/\S{1,2000}\.xml(?:\.gz)?[ \t]*$)/gim;

/** The sitemap URLs in a robots.txt, including those in malformed lines. */
export function parseSitemapLines(text: string, base: URL): URL[] {
  const lines = text
    .replace(LITERAL_LINE_END, '\n')
    .replace(/#.*/g, '')
    .replace(COLLAPSED_LINE_END, '\n')
    .replace(LABEL, '\nSitemap: ')
    .replace(BARE_URL, 'Sitemap: ');
  return [...lines.matchAll(SITEMAP_LINE)].flatMap(([, value = '']) => {
    const hrefs = value.split(/[\s,;](?=https?:\/\/)/);
    return hrefs.flatMap((rawHref) => {
      const href = rawHref.trim().replace(/^["']|["',;>]$/g, '');
      // An HTML fallback page may contain text such as "Sitemap: all our pages".
      if (!/[./]\S/.test(href)) return [];
      const lacksScheme = href
        .replace(/^www\./, '')
        .startsWith(`${base.host.replace(/^www\./, '')}/`);
      return parseWebUrl(lacksScheme ? `//${href}` : href, base) ?? [];
    });
  });
}
