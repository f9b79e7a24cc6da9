const MAX_DELAY_SECONDS = 5;
const MAX_STUB_TEXT_LENGTH = 300;
const REFRESH = /^(\d*)[\d.]*(?<=.)\s*(?:[;,]\s*)?(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.*))/is;
/**
 * Captures the target if it is one string literal, optionally plus the current query and fragment.
 */
const NAVIGATION =
  /\blocation(?:\.(?:replace|assign)\(|(?:\.href|\.pathname)?\s*=(?!=))\s*(?:["'`]([^"'`$]+)["'`](?!\s*\+(?!\s*(?:\w+\.)?location\.(?:search|hash))))?/g;

export interface Refresh {
  delaySeconds: number;
  href: string;
}

/** The properties that determine whether a page with few links only redirects. */
export interface StubMetadata {
  refresh: Refresh | undefined;
  noscriptRefresh: Refresh | undefined;
  /** The canonical href, and the hrefs of links outside `<noscript>`. */
  declaredHrefs: string[];
  inlineScript: string;
  hasExternalScript: boolean;
  /** It has a form, or an element for a script to fill. */
  isInteractive: boolean;
  visibleTextLength: number;
}

/** Parses the value of a `Refresh` header or of `<meta http-equiv="refresh">`. */
export function readRefresh(value = ''): Refresh | undefined {
  const [, delay, ...alternatives] = REFRESH.exec(value.trim()) ?? [];
  const href = alternatives.join('').trim();
  return href ? { delaySeconds: Number(delay), href } : undefined;
}

/** The unresolved href to which a page redirects unconditionally. */
export function findRedirectTarget(page: StubMetadata): string | undefined {
  const immediate = getImmediateHref(page.refresh);
  if (immediate) return immediate;
  if (page.isInteractive || page.visibleTextLength > MAX_STUB_TEXT_LENGTH) return undefined;

  // An app's `<noscript>` refresh leads to an error page, which is not in `declaredHrefs`.
  const { declaredHrefs, inlineScript, hasExternalScript } = page;
  const noscriptHref = getImmediateHref(page.noscriptRefresh);
  const hasScript = hasExternalScript || inlineScript !== '';
  if (noscriptHref && (declaredHrefs.includes(noscriptHref) || !hasScript)) return noscriptHref;

  // A script with several targets chooses one, perhaps by language, and needs a browser.
  const script = inlineScript.replaceAll('\\/', '/');
  const targets = new Set(findNavigationTargets(script));
  if (targets.size !== 1) return undefined;
  const [literal] = targets;
  const candidates = noscriptHref ? [noscriptHref, ...declaredHrefs] : declaredHrefs;
  if (literal) return !hasExternalScript || candidates.includes(literal) ? literal : undefined;
  return candidates.find(
    (href) => href !== '/' && (script.includes(`"${href}"`) || script.includes(`'${href}'`)),
  );
}

/** The target of each navigation in `script`: a literal URL, or undefined for an expression. */
export function findNavigationTargets(script: string): (string | undefined)[] {
  return [...script.matchAll(NAVIGATION)].map((match) => match[1]?.replaceAll('\\/', '/'));
}

function getImmediateHref(refresh: Refresh | undefined): string | undefined {
  return refresh && refresh.delaySeconds <= MAX_DELAY_SECONDS ? refresh.href : undefined;
}
