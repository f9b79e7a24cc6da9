/** Removes a leading `www.` from a host, or from a URL without a scheme. */
export function stripWww(host: string): string {
  return host.startsWith('www.') ? host.slice('www.'.length) : host;
}

/** Returns a URL's host and port, without a leading `www.` or a trailing dot. */
export function getSiteHost(url: URL): string {
  return stripWww(url.host.replace(/\.(?=:|$)/, ''));
}
