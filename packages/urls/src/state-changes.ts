import * as words from './action-words.ts';
import { classifyLink } from './page-kinds.ts';
import { splitQuery } from './queries.ts';

// These match the output of `toKebabCase`. They include ambiguous words that `classifyLink` ignores.
const SIGN_OUT = `${words.SIGN_OUT}|end-?session|slo|salir`;
const DELETE = `${words.DELETE}|del|trash|purge`;
const CHANGE = [
  DELETE,
  'add|empty|clear|reset|cancel|close|end|confirm|revoke|toggle|ban|flag|approve|reject',
  '(?:de)?activate|enable|disable|(?:up|down)?vote|(?:un)?(?:subscribe|follow|like|publish)',
  'mark-[a-z-]*read',
].join('|');

/** /logout, /user_logout and /doLogout, but not /how-to-log-out-of-a-phone. */
const SIGNS_OUT = new RegExp(
  `^(?:j-spring-security-|\\w+-)?(?:${SIGN_OUT})(?:-(?:all|user|everywhere|now))?$`,
);
const NEEDS_NO_TARGET = new RegExp(`^(?:${DELETE}|unsubscribe|${words.ADD_TO_CART})$`);
const VERB = new RegExp(`^(?:${CHANGE})$`);
/** A verb alone, or as in delete-post and post-delete. */
const VERB_PHRASE = new RegExp(`^(?:${CHANGE}|(?:${DELETE}|cancel)-[a-z]+|[a-z]+-(?:${DELETE}))$`);
/** Resources of which a user has only one, so that an action needs no ID. */
const SINGLETON_RESOURCE =
  /^(?:my-)?(?:account|profile|session|subscription|notification|cart|basket|wishlist|cache|oauth)s?$/;
/** A number other than a year, a UUID or a hash. */
const RECORD_ID = /^(?:(?!(?:19|20)\d\d$)\d+|[\da-f-]{24,})$/i;
const VERB_PARAMETER = /^(?:action|act|do|op|cmd|task|route)$/;
const MUTATING_PARAMETER = new RegExp(
  `^(?:add|(?:up|down)?vote|empty-cart|(?:${DELETE})(?:-[a-z]+)?)$`,
);

/**
 * Whether a GET request might sign a user out or change state. This is broader than the link kind
 * `action`: a URL that only resembles an action is listed, but not fetched. A sitemap publishes its
 * entries for crawlers, so with `isSitemapEntry` a bare verb, as in /cli/logout, is a topic.
 */
export function canChangeState(url: URL, isSitemapEntry = false): boolean {
  if (classifyLink(url) === 'action') return true;
  const segments = url.pathname.split('/').filter(Boolean);
  const parameters = splitQuery(url.search).map((parameter) => parameter.split('=', 2));
  // Reference manuals have a file for each function and class, such as delete.html.
  const isStaticFile = url.pathname.endsWith('.html') && parameters.length === 0;
  const hasIdParameter = parameters.some(([, value = '']) => RECORD_ID.test(value));

  const isMutatingPath = segments.some((segment, index) => {
    const name = toKebabCase(segment);
    if (SIGNS_OUT.test(name) && !isSitemapEntry) return !isStaticFile || !name.includes('-');
    if (isStaticFile) return false;
    if (NEEDS_NO_TARGET.test(name) && !isSitemapEntry) return true;
    const [before = '', after = ''] = [segments[index - 1], segments[index + 1]];
    if (VERB.test(name) && RECORD_ID.test(before)) return true;
    const isLast = index === segments.length - 1;
    const hasTarget = isLast ? hasIdParameter : RECORD_ID.test(after);
    return (hasTarget || SINGLETON_RESOURCE.test(before)) && VERB_PHRASE.test(name);
  });
  return (
    isMutatingPath || parameters.some(([name = '', value = '']) => isMutatingParameter(name, value))
  );
}

function isMutatingParameter(name: string, value: string): boolean {
  if (!VERB_PARAMETER.test(name)) return MUTATING_PARAMETER.test(toKebabCase(name));
  return VERB_PHRASE.test(toKebabCase(value.split(/\/|%2f|\./i).at(-1) ?? ''));
}

/** `deletePost.php` becomes `delete-post`. */
function toKebabCase(name: string): string {
  return name
    .replace(/[.;].*/, '')
    .replace(/(?<=[a-z])(?=[A-Z])|_/g, '-')
    .toLowerCase();
}
