import type { IncomingHttpHeaders } from 'node:http';
import { cleanText } from '../../model/site-text.ts';
import { parseWebUrl } from '@mapmill/urls';
import { getCommonLanguage, readLanguageTag } from '../language-tag.ts';
import { hasChallengeHeader, hasOnlyCaptcha, isChallenge } from './challenge.ts';
import { computeContentHashes, computeFingerprint } from './content-hashes.ts';
import { decodeText, walkTags, type SchedulingOptions, type TagHandler } from './html-tags.ts';
import { isNotFoundPage, hasErrorWords, hasNotFoundMessage } from './not-found-page.ts';
import { loadQueryEncoder } from './query-encoding.ts';
import { detectInventories, type InventorySource } from '../inventory/inventory.ts';
import { extractMainContent, type MainContent } from './main-content.ts';
import { PageMetadata } from './page-metadata.ts';
import { LONG_TEXT_LENGTH, PageOutline } from './page-outline.ts';
import { findRedirectTarget } from './redirect-stub.ts';
import { resolveAnchors, type ResolvedAnchors } from './resolve-anchors.ts';
import { canBeShell, hasScripts, isSelfContained, isShell } from './shell.ts';
import { getSoftwareSitemaps } from './software-sitemaps.ts';
import { TextLayout } from './text-layout.ts';

const MAX_TITLE_LENGTH = 300;
const MAX_DESCRIPTION_LENGTH = 1000;
const MAX_STUB_ANCHORS = 20;
const MAX_CAPTCHA_PAGE_TEXT_LENGTH = 1000;
const DOXYGEN_MENU = /\b(?:menu|navtree)data\.js/;

export interface PageParseOptions extends SchedulingOptions {
  headers: IncomingHttpHeaders;
  /** Whether to set `title`, `description`, `translations` and `fingerprint`. */
  includesDetails: boolean;
  includesContentHash?: boolean | undefined;
  detectsInventories?: boolean | undefined;
  /** The page's character encoding, in which the queries of its links are encoded. */
  encoding?: string | undefined;
}

export interface PageContent extends Omit<ResolvedAnchors, 'hasSameSiteLinks'> {
  /** From `<link rel="sitemap">`. */
  sitemaps: URL[];
  feeds: URL[];
  /** Candidate sitemap URLs for the software that generated the page. */
  softwareSitemaps: URL[];
  /** The target, if the page only redirects with a refresh or a script. */
  redirect: URL | undefined;
  /** Its content or its links exist only after its scripts have run. */
  isShell: boolean;
  /** It has a script that may change the DOM. */
  hasScripts: boolean;
  /** It has text, but scripts may generate its navigation. */
  hasScriptedMenu: boolean;
  /** It is a bot check, regardless of its status code. */
  isChallenge: boolean;
  /** Its title and main heading state only that the page was not found. */
  isNotFoundPage: boolean;
  /** The directive that applies to Googlebot. */
  noindex: boolean;
  /** The directive that applies to mapmill. */
  nofollow: boolean;
  /** From the head or a `Link` header. */
  canonical: URL | undefined;
  /** The inventories that the page's software publishes. Empty without `detectsInventories`. */
  inventories: InventorySource[];
  /** The `<link>` and `Link` alternates, with `hreflang` as written. Empty without `includesDetails`. */
  translations: { url: string; hreflang: string }[];
  /** Equal for pages with the same content. Undefined for a shell or an empty page. */
  contentHash?: string | undefined;
  verbatimHash?: string | undefined;
  /** It is short, and has words that are common on error pages. */
  hasErrorWords?: boolean | undefined;
  /** Its main content has links, and no container for a script to fill. Set with `contentHash`. */
  isSelfContained?: boolean | undefined;
  /** The language of each URL that the page declares with `hreflang`. */
  languages: Map<string, string>;
  /** From `<html lang>` or `Content-Language`. */
  lang: string | undefined;
  title?: string | undefined;
  description?: string | undefined;
  /** A hash of the main text and its link targets. Undefined for a page without text. */
  fingerprint?: string | undefined;
}

/** Parses an HTML page, and yields to the event loop between slices. */
export async function parsePage(
  html: string,
  url: URL,
  options: PageParseOptions,
): Promise<PageContent> {
  const { headers, includesDetails, includesContentHash, yieldGroup, signal } = options;
  const metadata = new PageMetadata(headers, url);
  const outline = new PageOutline(metadata);
  const layout = includesDetails || includesContentHash ? new TextLayout() : undefined;
  await walkTags(html, layout ? combineHandlers(outline, layout) : outline, options);

  const base = parseWebUrl(outline.base ?? '', url) ?? url;
  const encodeQuery = await loadQueryEncoder(options.encoding);
  const resolve = (href = '') => parseWebUrl(encodeQuery(href), base);
  const { hasSameSiteLinks, ...anchors } = await resolveAnchors(
    {
      anchors: outline.anchors,
      alternateHrefs: metadata.alternates.map(({ href }) => href),
      crawlOnlyHrefs: [...metadata.paginationHrefs, ...outline.onclickHrefs],
    },
    { url, base, encodeQuery, yieldGroup, signal },
  );
  const languages = getLanguages(metadata, resolve);
  if (languages.size > 0) for (const link of anchors.links) link.lang = languages.get(link.loc);

  const title = cleanText(decodeText(outline.rawTitle ?? ''), MAX_TITLE_LENGTH);
  let content = layout && extractMainContent(layout.end());
  const getContent = async () => (content ??= await parseMainContent(html, options));
  // A page that refreshes immediately is never displayed, so its links are irrelevant.
  const isStub = anchors.isBare || metadata.refresh?.delaySeconds === 0;
  const target = isStub ? resolve(findStubTarget(outline, metadata)) : undefined;
  const redirect = target?.href === url.href ? undefined : target;

  const page: PageContent = {
    ...anchors,
    sitemaps: metadata.sitemaps.flatMap((href) => resolve(href) ?? []),
    feeds: metadata.feeds.flatMap((href) => resolve(href) ?? []),
    softwareSitemaps: getSoftwareSitemaps({
      generators: metadata.generators,
      assets: metadata.assets,
      url,
      base,
    }),
    redirect,
    isShell: canBeShell(outline) && isShell(outline, await getContent(), hasSameSiteLinks),
    hasScripts: hasScripts(outline),
    hasScriptedMenu:
      (!hasSameSiteLinks && outline.hasExternalScript) ||
      metadata.assets.some((href) => DOXYGEN_MENU.test(href)),
    isChallenge: isChallengePage(html, headers, outline, anchors.isBare),
    noindex: metadata.noindex,
    nofollow: metadata.nofollow,
    isNotFoundPage:
      [title, ...outline.headings].some(hasNotFoundMessage) &&
      isNotFoundPage(title, await getContent()),
    canonical: resolve(metadata.canonical),
    inventories: options.detectsInventories
      ? detectInventories({
          html,
          url,
          base,
          generators: metadata.generators,
          assets: metadata.assets,
          links: anchors.links,
        })
      : [],
    translations: [],
    languages,
    lang: readLanguageTag(outline.lang) ?? metadata.contentLanguage,
  };
  if (includesContentHash && !page.isShell) {
    page.isSelfContained = isSelfContained(outline, await getContent());
    Object.assign(page, computeContentHashes(title, await getContent(), url, base));
    page.hasErrorWords = hasErrorWords(title, await getContent());
  }
  if (includesDetails) {
    page.title = title || undefined;
    page.description = cleanText(metadata.description ?? '', MAX_DESCRIPTION_LENGTH) || undefined;
    page.fingerprint = computeFingerprint(await getContent(), base);
    page.translations = metadata.alternates.flatMap(({ href, hreflang }) => {
      const alternate = resolve(href);
      return alternate
        ? { url: alternate.href, hreflang: cleanText(hreflang, MAX_TITLE_LENGTH) }
        : [];
    });
  }
  return page;
}

async function parseMainContent(html: string, options: SchedulingOptions): Promise<MainContent> {
  const layout = new TextLayout();
  await walkTags(html, layout, options);
  return extractMainContent(layout.end());
}

function isChallengePage(
  html: string,
  headers: IncomingHttpHeaders,
  outline: PageOutline,
  isBare: boolean,
): boolean {
  const { visibleTextLength, hasEmptyMount } = outline;
  if (visibleTextLength >= LONG_TEXT_LENGTH) return hasChallengeHeader(headers);
  if (isChallenge(headers, html, { hasMenu: !isBare })) return true;
  return (
    isBare &&
    !hasEmptyMount &&
    visibleTextLength < MAX_CAPTCHA_PAGE_TEXT_LENGTH &&
    hasOnlyCaptcha(html)
  );
}

function findStubTarget(outline: PageOutline, metadata: PageMetadata): string | undefined {
  const { inlineScript, hasExternalScript, visibleTextLength } = outline;
  const { refresh, noscriptRefresh, canonical } = metadata;
  const hrefs = outline.anchors
    .slice(0, MAX_STUB_ANCHORS)
    .flatMap(({ href, isInNoscript }) => (isInNoscript ? [] : href));
  return findRedirectTarget({
    refresh,
    noscriptRefresh,
    declaredHrefs: canonical ? [...hrefs, canonical] : hrefs,
    inlineScript,
    hasExternalScript,
    isInteractive: outline.hasForm || outline.hasEmptyMount,
    visibleTextLength,
  });
}

function getLanguages(
  { alternates, anchorLanguages }: PageMetadata,
  resolve: (href: string) => URL | undefined,
): Map<string, string> {
  const languages = new Map<string, string>();
  const byUrl = Map.groupBy([...alternates, ...anchorLanguages], ({ href }) => resolve(href)?.href);
  for (const [url, declarations] of byUrl) {
    const lang = getCommonLanguage(
      declarations.flatMap(({ hreflang }) => readLanguageTag(hreflang) ?? []),
    );
    if (url && lang) languages.set(url, lang);
  }
  return languages;
}

function combineHandlers(first: TagHandler, second: TagHandler): TagHandler {
  return {
    open(name, attributes, isInSvg) {
      first.open(name, attributes, isInSvg);
      second.open(name, attributes, isInSvg);
    },
    close(name) {
      first.close(name);
      second.close(name);
    },
    onText(rawText) {
      first.onText(rawText);
      second.onText(rawText);
    },
  };
}
