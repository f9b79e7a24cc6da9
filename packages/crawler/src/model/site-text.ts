/** Identifies the fingerprint algorithm. Fingerprints with different prefixes are not comparable. */
export const FINGERPRINT_PREFIX = '2:';

/** Normalises `text` to one line of at most `maxLength` characters, without control characters. */
export function cleanText(text: string, maxLength: number): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  return detach(line.slice(0, maxLength).toWellFormed().trimEnd());
}

/** Copies `text`. A V8 substring retains the entire string that it was sliced from. */
export function detach(text: string): string {
  return ` ${text}`.slice(1);
}

const TRAIL_BYTE = '[\\x80-\\xBF€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]';
const UTF8_AS_LATIN1 = new RegExp(`[Â-Û]${TRAIL_BYTE}|[à-ï]${TRAIL_BYTE}{2}`);

/** Whether `text` looks like UTF-8 decoded as Latin-1 (`Ã©`). Some real URLs do too. */
export function isMojibake(text: string): boolean {
  return UTF8_AS_LATIN1.test(text);
}
