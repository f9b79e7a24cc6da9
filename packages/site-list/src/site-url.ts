import {
  redactCredentials,
  splitSeedCredentials,
  tryParseSeedWithCredentials,
} from '@mapmill/contracts';
import { parse as parseHost } from 'tldts';

export interface SiteUrl {
  url: URL;
  /** The URL as written but without credentials, so that a missing scheme is still detectable. */
  typed: string;
  typedWithCredentials: string;
  /** It could also be a file name: `notes.md`, `photos.zip`. */
  couldBeFile: boolean;
}

export interface ParseFailure {
  /** Completes a sentence that starts with "Row 4". */
  error: string;
}

const PRIVATE_SUFFIX =
  /(?:^|\.)localhost$|\.(?:test|example|invalid|local|internal|intranet|corp|home|lan)$/;
const FILE_EXTENSION_TLD =
  /^(?!www\.).*\.(?:zip|mov|md|py|sh|rs|pl|ps|so|cc|ai|pm|tf|ml|java|map)$/i;
const EMAIL = /^(?:mailto:)?[^\s/:@]+@[^\s/@]+$/i;
// Some web forms prepend a scheme to any input, which turns "n/a" into a URL.
const PLACEHOLDER = /^(?:https?:\/\/)?(?:#?n\.?\/?a\.?|tb[acd]|none|null|unknown|[-–—?]+)\/?$/i;
const DOUBLED_SCHEME = /^https?:\/\/https?:?\/\//i;
const AUTHORITY = /^(?:https?:)?\/*([^/?#]*)/i;
const NOT_A_URL = 'must be a URL, such as https://example.com';

/** Whether `text` marks a missing value, as "n/a" and "TBD" do. */
export function isPlaceholder(text: string): boolean {
  return PLACEHOLDER.test(text);
}

/**
 * Parses exactly one URL. Stricter than `tryParseSeed`, because the URL parser accepts any word or
 * number as a host name, and spreadsheets contain many of both.
 */
export function parseSiteUrl(typed: string): SiteUrl | ParseFailure {
  if (!typed) return { error: 'has no URL' };
  if (isPlaceholder(typed) || DOUBLED_SCHEME.test(typed)) return { error: NOT_A_URL };
  if (EMAIL.test(typed)) return { error: 'is an e-mail address' };
  if (typed.includes('\ufffd')) return { error: 'is not UTF-8 text; save the file as UTF-8' };
  if (/"|[,;|]https?:\/\//i.test(typed.split('?', 1)[0] ?? '') || /\s/.test(typed)) {
    return { error: 'must contain only URLs, with no spaces or quotes inside them' };
  }

  const seed = tryParseSeedWithCredentials(typed);
  if ('problem' in seed) return { error: seed.problem };
  const { url, schemeGuessed } = seed;
  const { url: publicUrl, headers } = splitSeedCredentials(typed);
  // `https://a.example,info@b.example` is two cells, although it parses as a URL with a user name.
  if (headers && redactCredentials(typed) === typed) {
    return { error: 'must have any , ; or | in its credentials percent-encoded' };
  }
  const error = getHostError(publicUrl, url, schemeGuessed);
  if (error) return { error };
  const couldBeFile = schemeGuessed && FILE_EXTENSION_TLD.test(typed);
  return { url, typed: publicUrl, typedWithCredentials: typed, couldBeFile };
}

function getHostError(typed: string, url: URL, schemeGuessed: boolean): string | undefined {
  const host = url.hostname.replace(/\.$/, '');
  if (host.startsWith('[') || PRIVATE_SUFFIX.test(host)) return undefined;

  // `url.port` is empty for a default port, so the port is read from `typed`.
  const [typedHost, typedPort] = (AUTHORITY.exec(typed)?.[1] ?? '').split(':');
  const { isIp, isIcann } = parseHost(host);
  // The URL parser expands any number, such as 10.5, to an IPv4 address.
  if (isIp) return typedHost === host ? undefined : NOT_A_URL;
  if (schemeGuessed) {
    if (!host.includes('.')) return NOT_A_URL;
    if (!isIcann) return 'has no known top-level domain (add https:// if it is a site)';
  }
  if (typedPort || host.replace(/^www\./, '').includes('.')) return undefined;
  return 'has an incomplete host name (for an intranet host, add the port: http://wiki:80)';
}
