import { createValidationError } from './validate.ts';

export const MAX_URL_LENGTH = 8192;

/** The URL that a map starts from. */
export interface Seed {
  url: URL;
  /** The input had no scheme, so the other scheme may be tried if the connection fails. */
  schemeGuessed: boolean;
}

// "localhost:3000/x" is a host and a port; "mailto:x" is a scheme.
const SCHEME = /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i;
const HOST_NAME = /^(?:\[[\da-f:.]+\]|[\w-]+(?:\.[\w-]+)*\.?)$/;
const LOCAL_HOST = /^(?:\[.*|[\d.]+|(?:.*\.)?localhost)$/;

/**
 * Parses a seed URL whose scheme is optional, or returns a validation message. It rejects
 * credentials, so that they cannot reach a result: call `splitSeedCredentials` first.
 */
export function tryParseSeed(input: string): Seed | { problem: string } {
  const text = input.trim();
  if (!text) return { problem: 'must not be empty' };
  if (text.length > MAX_URL_LENGTH) {
    return { problem: `must be at most ${MAX_URL_LENGTH} characters` };
  }

  const schemeGuessed = !SCHEME.test(text);
  if (!schemeGuessed && !/^https?:/i.test(text)) {
    return { problem: 'must be an http or https URL' };
  }
  const absolute = schemeGuessed ? withScheme(text.replace(/^\/\//, '')) : text;
  // The URL parser removes tabs and newlines, which would concatenate two URLs.
  const url = /[\p{Cc}\p{Cs}]/u.test(text) || absolute === undefined ? null : parseUrl(absolute);
  if (!url || !HOST_NAME.test(url.hostname)) {
    return { problem: 'must be a valid URL, such as https://example.com' };
  }
  if (url.username || url.password) {
    return { problem: 'must not contain credentials, which only a seed URL with a scheme accepts' };
  }
  return { url, schemeGuessed };
}

/** Like `tryParseSeed`, but throws `INVALID_ATTRIBUTES`. */
export function parseSeed(input: string, field = 'url'): Seed {
  const seed = tryParseSeed(input);
  if ('problem' in seed) throw createValidationError([{ field, message: seed.problem }]);
  return seed;
}

function withScheme(text: string): string | undefined {
  const url = /^[/\\]/.test(text) ? null : parseUrl(`https://${text}`);
  if (!url) return undefined;
  const hasHttpsPort = /^[^/?#]*:\d?443(?:[/?#]|$)/.test(text);
  const usesHttp = !hasHttpsPort && (url.port !== '' || LOCAL_HOST.test(url.hostname));
  return `${usesHttp ? 'http' : 'https'}://${text}`;
}

function parseUrl(text: string): URL | null {
  return URL.canParse(text) ? new URL(text) : null;
}
