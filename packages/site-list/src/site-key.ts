import { getSiteHost } from '@mapmill/contracts';

/**
 * Returns the key shared by all variants of a site's URL: it ignores the scheme, `www.`, a trailing
 * slash and a fragment other than a hash route. Batch directories store these keys, so the rule
 * must not change with the normalisation of page URLs.
 */
export function getSiteKey(url: URL): string {
  const route = /^#[/!]/.test(url.hash) ? trimTrailingSlash(url.hash) : '';
  const key = getSiteHost(url) + trimTrailingSlash(url.pathname) + url.search + route;
  return key.replace(/%[\da-f]{2}/gi, (escape) => escape.toUpperCase());
}

function trimTrailingSlash(text: string): string {
  return text.replace(/\/$/, '');
}
