/** The special-query percent-encode set of WHATWG URL. */
const QUERY_ENCODE_SET = ' "#\'<>';
const NON_ASCII_QUERY = /^([^?#]*\?)([^#\x80-\uFFFF]*[\x80-\uFFFF][^#]*)/;
/** WHATWG URL encodes the queries of these documents in UTF-8, as `URL` does. */
const UTF8_OUTPUT = /^(?:utf-|replacement)/i;

/** Returns a function that percent-encodes an href's query in `encoding`, as a browser does. */
export async function loadQueryEncoder(encoding = 'utf-8'): Promise<(href: string) => string> {
  if (UTF8_OUTPUT.test(encoding)) return (href) => href;
  const [{ percentEncodeAfterEncoding }] = await Promise.all([
    import('@exodus/bytes/whatwg.js'),
    // Registers the multi-byte encoders.
    import('@exodus/bytes/encoding.js'),
  ]);
  return (href) => {
    // `parseWebUrl` rejects an href with undecodable bytes.
    if (href.includes('\uFFFD')) return href;
    return href.replace(
      NON_ASCII_QUERY,
      (_match, path: string, query: string) =>
        path +
        percentEncodeAfterEncoding(encoding, query.replace(/[\t\r\n]/g, ''), QUERY_ENCODE_SET),
    );
  };
}
