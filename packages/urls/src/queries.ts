import { getPageKey } from './page-key.ts';
import {
  IDENTIFIERS,
  LANGUAGES,
  SESSION,
  TRACKING,
  VIEWS,
  compileParameterPattern,
} from './query-parameters.ts';

/** If one path has more distinct queries than this, each query identifies a page. */
export const MAX_MERGED_QUERIES = 5;

const TRACKING_OR_SESSION = compileParameterPattern(TRACKING, SESSION);
const IDENTIFIER = compileParameterPattern(IDENTIFIERS);
const VIEW = compileParameterPattern(VIEWS);
const LANGUAGE = compileParameterPattern(LANGUAGES);
const ROOT_OR_SCRIPT =
  /^\/*(?:index\.html?)?$|\/cgi-bin\/[^/]+$|\.(?:php\d?|[psx]html|as[hp]x|asp|jspx?|jsf|cfml?|f?cgi|pl|py|dll|do|action)$/i;
const PAGINATION =
  /^(?:[\w-]*page[\w-]*|pg|p|pagina|seite|start|offset|skip|limitstart|after|before|cursor)=/i;
const PAGE_SEGMENTS = /\/(?:page|seite|pagina)\/\d+$/;
/** With more parameters than a year and a month, numbers are likely to be the values of facets. */
const MAX_COUNTER_PARAMETERS = 2;
/** Older CGI software separates its parameters with semicolons. */
const SEPARATOR = /&|;(?=[\w.-]+=)/;
const BEFORE_SEPARATOR = new RegExp(`(?=${SEPARATOR.source})`);

/**
 * The role of a query. A `view` sorts, paginates, filters or translates the page at its path. An
 * `unknown` query identifies a page only if its path has more than `MAX_MERGED_QUERIES`.
 */
export type QueryRole = 'names_page' | 'view' | 'unknown';

/** Removes tracking and session parameters from `search`. Returns `''` if none remain. */
export function stripTrackingParameters(search: string): string {
  const parameters = splitQuery(search);
  if (parameters.length === 0) return '';
  if (!parameters.some((parameter) => TRACKING_OR_SESSION.test(parameter))) return search;
  // Each part keeps the `?`, `&` or `;` before it.
  const parts = search.split(BEFORE_SEPARATOR);
  const kept = parts.filter((part) => part.length > 1 && !TRACKING_OR_SESSION.test(part.slice(1)));
  return kept.length === 0 ? '' : `?${kept.join('').slice(1)}`;
}

/** Classifies a non-empty result of `stripTrackingParameters`. */
export function classifyQuery(path: string, search: string): QueryRole {
  if (ROOT_OR_SCRIPT.test(path)) return 'names_page';
  const others = stripViewParameters(search);
  if (others.length === 0) return 'view';
  return others.some((parameter) => IDENTIFIER.test(parameter)) ? 'names_page' : 'unknown';
}

/** The parameters of `search` that are not view parameters. */
export function stripViewParameters(search: string): string[] {
  return splitQuery(search).filter((parameter) => !VIEW.test(parameter));
}

/** Whether a query chooses a translation, as `?lang=de` does. */
export function isLanguageQuery(search: string): boolean {
  return splitQuery(search).some((parameter) => LANGUAGE.test(parameter));
}

/** Whether `search` has only parameters that select a page of results. */
export function isPaginationQuery(search: string): boolean {
  return splitQuery(search).every((parameter) => PAGINATION.test(parameter));
}

/**
 * Equal for the pages of one sequence, such as a paginated list or the months of a calendar. It
 * ignores pagination, and the numbers in a short query, but no parameter that identifies an item.
 */
export function getSequenceKey(href: string): string {
  const key = getPageKey(href);
  const pathEnd = key.search(/\?|$/);
  const parameters = splitQuery(key.slice(pathEnd)).filter(
    (parameter) => !PAGINATION.test(parameter) || IDENTIFIER.test(parameter),
  );
  const hasCounters = parameters.length <= MAX_COUNTER_PARAMETERS;
  const patterns = parameters.map((parameter) =>
    hasCounters && !IDENTIFIER.test(parameter) ? parameter.replace(/\d+/g, '0') : parameter,
  );
  return [key.slice(0, pathEnd).replace(PAGE_SEGMENTS, ''), ...patterns.sort()].join(' ');
}

/** A query's `name=value` pairs, as they are written. */
export function splitQuery(search: string): string[] {
  // Splitting at a string is several times as fast.
  return search
    .slice(1)
    .split(search.includes(';') ? SEPARATOR : '&')
    .filter(Boolean);
}
