/** One `hreflang` annotation of a page or of a sitemap entry. */
export interface Translation {
  url: string;
  hreflang: string;
}

const CODE = /^([a-z]{2})(?:-([a-z]{4}))?(?:-([a-z]{2}))?$/i;
/** ICU has names for these regions, but ISO 3166-1 does not assign them. */
const RESERVED_REGION = /^(?:UK|EU|EZ|UN|QO|XA|XB|ZZ)$/i;
const MAX_CACHED_CODES = 1000;

const validityByCode = new Map<string, boolean>();

export function isDefaultHreflang(code: string): boolean {
  return code.trim().toLowerCase() === 'x-default';
}

/**
 * Whether Google supports `code`: `x-default`, or an ISO 639-1 language with an optional ISO 15924
 * script and an optional ISO 3166-1 alpha-2 region.
 */
export function isValidHreflang(code: string): boolean {
  const [match, language = '', script, region] = CODE.exec(code.trim()) ?? [];
  if (!match) return isDefaultHreflang(code);
  if (validityByCode.size === MAX_CACHED_CODES) validityByCode.clear();
  return validityByCode.getOrInsertComputed(
    match,
    () =>
      hasDisplayName('language', language) &&
      (!script || hasDisplayName('script', script)) &&
      (!region ||
        (!RESERVED_REGION.test(region) && hasDisplayName('region', region.toUpperCase()))),
  );
}

function hasDisplayName(type: 'language' | 'script' | 'region', code: string): boolean {
  return new Intl.DisplayNames('en', { type, fallback: 'none' }).of(code) !== undefined;
}
