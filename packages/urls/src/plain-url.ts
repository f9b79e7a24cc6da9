import { MAX_URL_LENGTH } from '@mapmill/contracts';

const PLAIN_PATH = /(?!\/\/)(?:\/(?!\.|%2[eE])[\w\-.~!$')*+,=:@%]*)+$/y;

/**
 * Whether `text` is `origin` plus an already normalised path, with no leading doubled slash and no
 * `;` or `(` that may start a session ID. Most URLs are, and this test costs a tenth of parsing
 * one.
 */
export function isPlainUrl(text: string, origin: string): boolean {
  PLAIN_PATH.lastIndex = origin.length;
  return text.length <= MAX_URL_LENGTH && text.startsWith(origin) && PLAIN_PATH.test(text);
}
