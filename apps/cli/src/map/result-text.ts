import { MapmillError, type Link } from '@mapmill/contracts';
import type { MapStream } from '@mapmill/crawler';
import {
  LINE_FORMATS,
  formatPrintableJson,
  generateSitemapXml,
  type LineFormat,
} from '@mapmill/results';
import type { OutputFormat } from './flags.ts';

/** Yields one chunk per batch of links. Yields nothing if the map fails before its first link. */
export function generateResultText(
  stream: MapStream,
  format: OutputFormat,
): AsyncGenerator<string> {
  if (format === 'json') return generateJson(stream);
  if (format === 'sitemap') return generateSitemapXml(stream.batches());
  return generateLines(stream, LINE_FORMATS[format === 'markdown' ? 'txt' : format]);
}

async function* generateLines(stream: MapStream, format: LineFormat): AsyncGenerator<string> {
  let header = format.header;
  for await (const links of stream.batches()) {
    yield header + format.lines(links);
    header = '';
  }
  if (header) yield header;
}

/** `urls` comes first, because the rest is known only at the end. */
export async function* generateJson(
  stream: Pick<MapStream, 'batches' | 'summary'>,
): AsyncGenerator<string> {
  const opening = '{\n  "urls": [';
  let total = 0;
  try {
    for await (const links of stream.batches()) {
      yield `${total === 0 ? opening : ','}\n    ${formatJsonItems(links)}`;
      total += links.length;
    }
  } catch (error) {
    if (total > 0) yield `\n  ],${formatJsonFields(getFailureFields(error, total))}`;
    throw error;
  }
  yield `${total === 0 ? opening : '\n  '}],${formatJsonFields(stream.summary)}`;
}

/** One link per line. Quotes in JSON strings are escaped, so only object boundaries match. */
function formatJsonItems(links: Link[]): string {
  return formatPrintableJson(links).slice(1, -1).replaceAll('},{"url":', '},\n    {"url":');
}

/** The members of an object and its closing brace. */
function formatJsonFields(fields: object): string {
  return `${formatPrintableJson(fields, 2).slice(1)}\n`;
}

function getFailureFields(error: unknown, total: number): object {
  return {
    success: false,
    code: error instanceof MapmillError ? error.code : 'INTERNAL_ERROR',
    message: error instanceof Error ? error.message : String(error),
    total,
    complete: false,
    truncated: true,
    truncated_by: 'error',
  };
}
