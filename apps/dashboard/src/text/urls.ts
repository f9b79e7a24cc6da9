import { stripWww } from '@mapmill/contracts';
import punycode from 'punycode.js';

const SCHEME = /^https?:\/\//i;
const ORIGIN = /^https?:\/\/[^/?#]*/i;
const PUNYCODE_LABEL = /\bxn--[a-z\d-]+/g;
const NON_ASCII_ESCAPES = /(?:%[89a-f][\da-f])+/gi;
/** Control, format and separator characters, including bidirectional overrides. */
const INVISIBLE = /[\p{C}\p{Z}]/gu;

/** Only HTTP(S) URLs may be rendered as links: other schemes can run code or launch a program. */
export function isHttpUrl(url: string): boolean {
  return ORIGIN.test(url);
}

/**
 * Splits `url` after its origin, and decodes punycode and non-ASCII percent-escapes for display.
 */
export function splitReadableUrl(url: string): { origin: string; rest: string } {
  const origin = ORIGIN.exec(url)?.[0] ?? '';
  const rest = url
    .slice(origin.length)
    .replace(NON_ASCII_ESCAPES, (escapes) => escapeInvisible(decodeEscapes(escapes)));
  return { origin: toReadableHost(origin), rest };
}

export function toReadableUrl(url: string): string {
  const { origin, rest } = splitReadableUrl(url);
  return origin + rest;
}

export function toReadableHost(host: string): string {
  return host.replace(PUNYCODE_LABEL, (label) => {
    try {
      return escapeInvisible(punycode.toUnicode(label));
    } catch {
      return label;
    }
  });
}

/** Removes the scheme and a leading `www.`. */
export function stripSchemeAndWww(url: string): string {
  return stripWww(url.replace(SCHEME, ''));
}

/** The host and port, without `www.`. */
export function getHost(url: string): string {
  return stripSchemeAndWww(ORIGIN.exec(url)?.[0] ?? '');
}

/** Formats `url` without its scheme or root slash: "example.com/blog". */
export function formatShortUrl(url: string): string {
  return toReadableUrl(url)
    .replace(SCHEME, '')
    .replace(/^([^/]*)\/$/, '$1');
}

/** Decodes percent-escapes. Returns `text` unchanged if it contains a malformed one. */
export function decodeEscapes(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function escapeInvisible(text: string): string {
  return text.replace(INVISIBLE, encodeURIComponent);
}
