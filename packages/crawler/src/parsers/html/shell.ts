import { decodeText } from './html-tags.ts';
import type { MainContent } from './main-content.ts';
import { LONG_TEXT_LENGTH, PLACEHOLDER_TEXT, type PageOutline } from './page-outline.ts';
import { LINE_BREAK } from './text-layout.ts';

const SHORT_TEXT_LENGTH = 200;
/** An empty mount element beside less text than this contains the page's content. */
const MAX_TEXT_LENGTH_BESIDE_MOUNT = 1000;
/** `PageOutline` truncates long scripts, so their effect is unknown. */
const MAX_TRIVIAL_SCRIPT_LENGTH = 500;
const ACCESSES_DOM = /\b(?:document|import|location|eval|fetch|innerHTML|jQuery)\b|\$\(/;
const WRITES_CONTENT = /\bdocument\.write|\binnerHTML\b|\bcreateElement\(["']a["']/;
const PLACEHOLDER_IMAGE = /load|spinner|logo|pixel/i;

/** Whether the page has a script that may change the DOM. */
export function hasScripts({ hasExternalScript, inlineScript }: PageOutline): boolean {
  return (
    hasExternalScript ||
    inlineScript.length > MAX_TRIVIAL_SCRIPT_LENGTH ||
    ACCESSES_DOM.test(inlineScript)
  );
}

/** A test that avoids extracting the main content of most pages. */
export function canBeShell(outline: PageOutline): boolean {
  return outline.proseLength < LONG_TEXT_LENGTH && hasScripts(outline);
}

/** Whether a page that passes `canBeShell` has its content or its links only after its scripts run. */
export function isShell(
  outline: PageOutline,
  content: MainContent,
  hasSameSiteLinks: boolean,
): boolean {
  const { visibleTextLength, inlineScript } = outline;
  const lines = getBodyLines(content);
  const prose = lines.filter((line) => !PLACEHOLDER_TEXT.test(line)).join('');
  if (outline.hasEmptyMount) {
    return visibleTextLength < MAX_TEXT_LENGTH_BESIDE_MOUNT || prose.length < SHORT_TEXT_LENGTH;
  }
  if (!hasSameSiteLinks && visibleTextLength < SHORT_TEXT_LENGTH) {
    const isDocument = prose !== '' && content.heading !== undefined;
    return !isDocument || content.hasContainer || WRITES_CONTENT.test(inlineScript);
  }
  const hasMedia = content.mediaSources.some((source) => !PLACEHOLDER_IMAGE.test(source));
  if (prose !== '' || hasContentLinks(content) || hasMedia) return false;
  return content.hasContainer || lines.length > 0;
}

/** Whether the page has its own links, and no element that suggests that a script adds content. */
export function isSelfContained(outline: PageOutline, content: MainContent): boolean {
  return !outline.hasEmptyMount && !content.hasContainer && hasContentLinks(content);
}

function hasContentLinks({ isOnlyBoilerplate, hrefs }: MainContent): boolean {
  return !isOnlyBoilerplate && hrefs.some((href) => !href.startsWith('#'));
}

/** The lines of the main text, without links and headings. */
function getBodyLines({
  isOnlyBoilerplate,
  textWithoutLinks,
  heading = '',
  firstHeading = '',
}: MainContent): string[] {
  if (isOnlyBoilerplate) return [];
  return textWithoutLinks
    .split(LINE_BREAK)
    .filter((line) => line.trim() !== '' && !heading.includes(line) && !firstHeading.includes(line))
    .map((line) => decodeText(line).trim())
    .filter(Boolean);
}
