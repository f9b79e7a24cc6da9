import { getEncoding } from 'encoding-sniffer/sniffer';

/** How many leading bytes may declare the encoding. */
export const ENCODING_SNIFF_BYTES = 1024;
const CHARSET = /charset\s*=\s*["']?([\w-]+)/i;

/**
 * The decoder for a body that starts with `head`. A page follows the WHATWG order: byte order mark,
 * header, `<meta>`. An XML declaration overrides the header, which is often the server's default.
 */
export async function createDecoder(
  head: Buffer,
  contentType: string | undefined,
  isHtml: boolean,
): Promise<Pick<TextDecoder, 'decode' | 'encoding'>> {
  const options = {
    transportLayerEncodingLabel: CHARSET.exec(contentType ?? '')?.[1],
    defaultEncoding: 'UTF-8',
  };
  const encoding = isHtml
    ? getEncoding(head, options)
    : getEncoding(trimBlankLines(head), {
        defaultEncoding: getEncoding(new Uint8Array(), options),
      });
  // WHATWG defines no decoder for `replacement`. Node's decoders of legacy encodings deviate from it.
  if (encoding === 'UTF-8' || encoding === 'replacement') return new TextDecoder();
  return new (await import('@exodus/bytes/encoding.js')).TextDecoder(encoding);
}

/** An XML declaration is recognised only at offset 0, and plug-ins print blank lines before it. */
function trimBlankLines(head: Buffer): Buffer {
  return head.subarray(Math.max(0, head.toString('latin1').search(/[^ \t\r\n]/)));
}
