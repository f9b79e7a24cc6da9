import { createHash } from 'node:crypto';

const PLAIN_HOST = /^[a-z\d][a-z\d.-]{0,99}$/;
const WINDOWS_DEVICE = /^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)/;

/**
 * Returns the file name for `siteKey`: the host, or else a readable prefix and a hash of the key.
 * Names are unique even on a case-insensitive file system.
 */
export function getSiteFileName(siteKey: string): string {
  if (PLAIN_HOST.test(siteKey) && !WINDOWS_DEVICE.test(siteKey)) return `${siteKey}.json`;
  const words = siteKey.toLowerCase().match(/[a-z\d][a-z\d.]*/g) ?? [];
  const readable = words.join('-').slice(0, 80).replace(WINDOWS_DEVICE, '_$&');
  const hash = createHash('sha256').update(siteKey).digest('hex').slice(0, 16);
  return `${readable}_${hash}.json`;
}
