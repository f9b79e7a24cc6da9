import { Entry } from '../../model/entry.ts';
import { yieldToEventLoop, shouldYield } from '@mapmill/concurrency';
import { isPlainUrl, isRoute, isSameSite, parseWebUrl, stripRouteAnchor } from '@mapmill/urls';
import { ABORT_CHECK_INTERVAL, decodeText, type SchedulingOptions } from './html-tags.ts';
import type { Anchor } from './page-outline.ts';

/** With a long `<base>`, the resolved links can be much larger than the page. */
const MAX_LINKS_LENGTH = 16 * 1024 * 1024;
const YIELD_CHECK_INTERVAL = 256;
/** The maximum number of same-site links for `isBare`. */
const MAX_BARE_LINKS = 2;
/** A template placeholder, Cloudflare's email obfuscation link, or Anubis's honeypot. */
export const NOT_A_PAGE = /\{\{|\$\{|<%|\/cdn-cgi\/|\/\.within\.website\//;

export interface ResolvedAnchors {
  /** Unique absolute URLs, on any site. */
  links: Entry[];
  /** The number of hrefs with bytes that are invalid in the page's encoding. `links` omits them. */
  undecodableLinks: number;
  hasSameSiteLinks: boolean;
  /** It has at most `MAX_BARE_LINKS` same-site links. */
  isBare: boolean;
  /** A clause that names the limit, if `links` is truncated. */
  exceededLimit: string | undefined;
}

export interface PageLinks {
  anchors: readonly Anchor[];
  alternateHrefs: string[];
  crawlOnlyHrefs: string[];
}

interface ResolveOptions extends SchedulingOptions {
  url: URL;
  base: URL;
  /** Encodes the query of an href in the page's encoding. */
  encodeQuery: (href: string) => string;
}

/** Resolves anchors, then hreflang alternates, then the links that only a crawl uses. */
export async function resolveAnchors(
  { anchors, alternateHrefs, crawlOnlyHrefs }: PageLinks,
  { url, base, encodeQuery, yieldGroup, signal }: ResolveOptions,
): Promise<ResolvedAnchors> {
  const { origin } = base;
  const links = new Map<string, Entry>();
  const undecodableHrefs = new Set<string>();
  const otherHrefs = [...alternateHrefs, ...crawlOnlyHrefs];
  let sameSiteCount = 0;
  let length = 0;
  let resolvedLength = 0;
  for (let index = 0; index < anchors.length + otherHrefs.length; index++) {
    while (index % YIELD_CHECK_INTERVAL === 0 && shouldYield(yieldGroup)) {
      await yieldToEventLoop(yieldGroup);
    }
    const anchor = anchors[index];
    const href = anchor?.href ?? otherHrefs[index - anchors.length]!;
    resolvedLength += href.length;
    if (resolvedLength > ABORT_CHECK_INTERVAL && signal?.aborted) break;
    if ((href.startsWith('#') && !isRoute(href)) || NOT_A_PAGE.test(href)) continue;
    const loc = resolveHref(encodeQuery(href), base, origin);
    if (!loc) {
      if (href.includes('\uFFFD') && !/^(?!https?:)[a-z]+:/i.test(href)) undecodableHrefs.add(href);
      continue;
    }
    length += loc.length;
    if (length > MAX_LINKS_LENGTH) break;

    let link = links.get(loc);
    if (!link) {
      link = new Entry(loc);
      links.set(loc, link);
      if (anchor?.nofollow) link.nofollow = true;
      if (index >= anchors.length + alternateHrefs.length) link.isCrawlOnly = true;
      if (anchor && sameSiteCount <= MAX_BARE_LINKS && isSameSite(new URL(loc), url))
        sameSiteCount += 1;
    }
    if (!anchor) continue;
    if (!anchor.nofollow) link.nofollow = undefined;
    // A card often links to its page twice, first with an image.
    link.title ??= decodeText(anchor.rawText).trim() || anchor.label?.trim() || undefined;
  }

  return {
    links: [...links.values()],
    undecodableLinks: undecodableHrefs.size,
    hasSameSiteLinks: sameSiteCount > 0,
    isBare: sameSiteCount <= MAX_BARE_LINKS,
    exceededLimit:
      length > MAX_LINKS_LENGTH
        ? `its links are longer than ${MAX_LINKS_LENGTH} characters in total`
        : undefined,
  };
}

function resolveHref(href: string, base: URL, origin: string): string | undefined {
  const absolute = href.startsWith('/') && !href.startsWith('//') ? origin + href : href;
  if (isPlainUrl(absolute, origin)) return absolute;
  const resolved = parseWebUrl(href, base)?.href;
  return resolved && stripRouteAnchor(resolved);
}
