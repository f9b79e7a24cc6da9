import { stripWww } from '@mapmill/contracts';
import { splitQuery } from './queries.ts';

const MAX_ORDINARY_SEGMENTS = 8;
const MAX_DIRECTORIES = 3;

/**
 * The patterns that `href` matches, from the broadest to the narrowest. The URLs of a crawler trap
 * share some patterns, and the narrowest of those rarely matches the site's other pages.
 */
export function getUrlPatterns(href: string): string[] {
  const [base = '', query] = href.split('?', 2);
  const [host = '', ...segments] = base.split('/').slice(2).filter(Boolean);
  const traits = query ? getQueryTraits(segments, query) : getPathTraits(segments);
  // Subdomains can be unbounded too.
  let pattern = String(stripWww(host).split('.').length);
  return traits.map((trait) => (pattern += ` ${maskNumbers(trait)}`));
}

function getQueryTraits(segments: string[], query: string): string[] {
  const [first = '', ...others] = splitQuery(`?${query}`);
  const name = first.split('=', 1)[0];
  // The first parameter of a script often chooses the application, as in ?option=calendar.
  return [others.length > 0 ? '?several' : `?${name}`, segments.join('/'), first];
}

function getPathTraits(segments: string[]): string[] {
  const repeats = segments.length - new Set(segments).size;
  if (repeats >= 2 || segments.length > MAX_ORDINARY_SEGMENTS) return ['growing'];
  const hasNumber = segments.some((segment) => /\d/.test(segment));
  const depth = '/'.repeat(Math.min(segments.length, MAX_DIRECTORIES));
  return [`${depth}${hasNumber}`, ...segments.slice(0, MAX_DIRECTORIES)];
}

function maskNumbers(text: string): string {
  return text.replace(/\d+/g, '0');
}
