import type { IncomingHttpHeaders } from 'node:http';

/** The response headers that parsers read. No other header is stored. */
export const PARSED_HEADERS = [
  'content-type',
  'content-encoding',
  'content-range',
  'content-language',
  'content-length',
  'x-robots-tag',
  'link',
  'refresh',
  'cf-mitigated',
  'x-vercel-mitigated',
  'x-wp-totalpages',
];

export function pickHeaders(headers: IncomingHttpHeaders, names: string[]): IncomingHttpHeaders {
  return Object.fromEntries(
    names.flatMap((name) => (name in headers ? [[name, headers[name]]] : [])),
  );
}
