import { HIDDEN_HEADER_VALUE } from './hidden-value.ts';
import { tryParseSeed, type Seed } from './seed.ts';

type HeaderMap = Record<string, string>;

// The userinfo ends at the last "@" of the authority, as in the URL standard.
const USERINFO = /^(https?:\/\/)([^\s/\\?#]*)@/i;
// Its Base64 encoding must fit in a header value.
const MAX_USERINFO_BYTES = 4096;

// In free text, `,;|"` end a URL, except inside a password. A password may also contain `/?#`,
// which makes the URL invalid but is still secret. No match spans `//`, which keeps the time linear.
const USERINFO_IN_TEXT = new RegExp(
  [
    /(?<=\/\/)(?:[^\s/:[,;|"]*:(?!\d+[/?#,;|"])(?:(?!\/\/)[^\s@])*@(?:[^\s/?#,;|"]*@)?|[^\s/?#,;|"]*@)/,
    /(?<![^\s,;|"])(?!mailto:)[^\s/:@,;|"]+:[^\s/,;|"]+@/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gi',
);

/**
 * Moves the credentials of a seed URL such as `https://user:password@host/` to an `Authorization`
 * header, which replaces one in `headers`. Without credentials, `headers` is returned as it is.
 */
export function splitSeedCredentials(
  input: string,
  headers?: HeaderMap,
): { url: string; headers: HeaderMap | undefined } {
  const [prefix = '', scheme = '', userinfo] = USERINFO.exec(input.trim()) ?? [];
  const url = scheme + input.trim().slice(prefix.length);
  if (!userinfo) return { url, headers };
  const credentials = decodeUserinfo(userinfo.includes(':') ? userinfo : `${userinfo}:`);
  return { url, headers: mergeHeaders(headers, { Authorization: `Basic ${btoa(credentials)}` }) };
}

/** Like `tryParseSeed`, but accepts credentials. They are not part of the returned URL. */
export function tryParseSeedWithCredentials(input: string): Seed | { problem: string } {
  const userinfo = USERINFO.exec(input.trim())?.[2] ?? '';
  if (userinfo === HIDDEN_HEADER_VALUE) {
    return { problem: `must have its user name and password in place of ${HIDDEN_HEADER_VALUE}` };
  }
  if (decodeUserinfo(userinfo).length > MAX_USERINFO_BYTES) {
    return { problem: `must have credentials of at most ${MAX_USERINFO_BYTES} bytes` };
  }
  return tryParseSeed(splitSeedCredentials(input).url);
}

/** Replaces the credentials of each URL in `text`, including those of an invalid URL. */
export function redactCredentials(text: string, replacement = HIDDEN_HEADER_VALUE): string {
  return text.includes('@') ? text.replace(USERINFO_IN_TEXT, `${replacement}@`) : text;
}

/** Returns `headers` with `overrides`, comparing header names case-insensitively. */
export function mergeHeaders(headers: HeaderMap | undefined, overrides: HeaderMap): HeaderMap {
  const names = new Set(Object.keys(overrides).map((name) => name.toLowerCase()));
  const kept = Object.entries(headers ?? {}).filter(([name]) => !names.has(name.toLowerCase()));
  return { ...Object.fromEntries(kept), ...overrides };
}

/** Returns the bytes of `userinfo`, one for each character, after percent-decoding. */
function decodeUserinfo(userinfo: string): string {
  return Array.from(new TextEncoder().encode(userinfo), (byte) => String.fromCharCode(byte))
    .join('')
    .replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}
