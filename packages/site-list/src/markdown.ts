import { parseSiteUrl } from './site-url.ts';

/** Bounds the backtracking stack of `LINK_OR_URL`. */
const MAX_ITEM_LENGTH = 100_000;
/** A bullet, a list number, or a link at the start of the text. */
const ITEM_START = /^(?:[-*+•◦▪–]|\d{1,9}[.)])\s+\S|^[*_]{0,3}\[[^[\]]*\]\(/;
const IMAGE = /!\[[^[\]]*\]\([^()]*\)/g;
/** Captures a link's label and target, or else a URL with a scheme in running text. */
const LINK_OR_URL =
  /\[([^[\]]*)\]\( ?<?((?:[^\s()<>]|\([^\s()]*\))*)>?(?: "[^"]*")? ?\)|https?:\/\/(?:(?![,;|]https?:)[^\s<>`"])*/gi;
const TRAILING_PUNCTUATION = /[.,;:!?*\]”]{1,5}$/;

export function isMarkdownItem(text: string): boolean {
  return text.length <= MAX_ITEM_LENGTH && ITEM_START.test(text);
}

/**
 * Returns the URLs of a list item: its link targets and URLs with a scheme or, if it has neither,
 * its words that are host names.
 */
export function extractMarkdownUrls(item: string): string[] {
  // A `#` before a digit belongs to a name, as in "Shop #2". Any other starts a comment.
  const text = (item.split(/\s#(?!\d)/, 1)[0] ?? '').replace(IMAGE, '');
  const matches = [...text.matchAll(LINK_OR_URL)];
  if (matches.length === 0) return text.split(/\s+/).map(trimPunctuation).filter(isUnambiguousUrl);

  return matches.flatMap(([match, label, target]) => {
    if (target === undefined) return trimPunctuation(match);
    // Skips relative links, and badges, whose label was an image.
    return label && (/^https?:/i.test(target) || isUnambiguousUrl(target)) ? target : [];
  });
}

function trimPunctuation(word: string): string {
  const text = word.replace(/^[(<*`"“]+|[>`"]$/g, '').replace(TRAILING_PUNCTUATION, '');
  const hasUnmatchedParenthesis = text.split(')').length > text.split('(').length;
  return hasUnmatchedParenthesis ? text.replace(/\)$/, '') : text;
}

function isUnambiguousUrl(text: string): boolean {
  const result = parseSiteUrl(text);
  return 'url' in result && !result.couldBeFile;
}
