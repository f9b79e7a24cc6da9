import { parse } from '#csv-parse';
import { detectLayout, findLabelledUrl, type LayoutOptions } from './layout.ts';
import { cleanCell, isComment, isSiteCell } from './site-cell.ts';
import { escapeStrayQuotes } from './stray-quotes.ts';

const EXCEL_DELIMITER_LINE = /^\s*"?sep=(.)"?[\t;, ]*(?=\n|$)/i;
/** `normalizeText` removes NUL, so with this delimiter each line is one cell and is still unquoted. */
const NO_DELIMITER = '\0';

/** Splits a list or CSV file into cells. A row's index is its spreadsheet row number minus 1. */
export function readRows(text: string, name: string, knownDelimiter?: string): string[][] {
  if (knownDelimiter) return parseCsv(normalizeText(text), knownDelimiter);
  return detectAndReadRows(text, { name });
}

export function detectAndReadRows(rawText: string, options: LayoutOptions): string[][] {
  const text = normalizeText(rawText);
  const [declaration = '', declaredDelimiter] = EXCEL_DELIMITER_LINE.exec(text) ?? [];
  if (declaredDelimiter) {
    return parseCsv(text.replace(declaration.trimStart(), ''), declaredDelimiter);
  }

  const layout = detectLayout(text.split('\n'), options);
  if (layout.kind === 'table') return parseCsv(text, layout.delimiter);
  return parseCsv(text, NO_DELIMITER).map(([line = '']) => {
    if (isComment(line)) return [line];
    if (layout.kind === 'labelled') return [findLabelledUrl(line) ?? line];
    return splitListLine(line, layout.delimiter);
  });
}

function splitListLine(line: string, delimiter: string | undefined): string[] {
  if (!delimiter || !line.includes(delimiter) || line.includes('\n')) return [line];
  let end = line.length;
  while (line[end - 1] === delimiter) end--;
  const trimmed = line.slice(0, end);
  if (isSiteCell(trimmed)) return [trimmed];
  return parseCsv(line, delimiter)[0] ?? [];
}

function normalizeText(text: string): string {
  return text
    .replace(/^\ufeff/, '')
    .replace(/\r\n?/g, '\n')
    .replaceAll('\0', '\ufffd');
}

function parseCsv(text: string, delimiter: string): string[][] {
  // `escapeStrayQuotes` leaves no unclosed quote, which is the only error with these options.
  const rows = parse(escapeStrayQuotes(text, delimiter), {
    delimiter,
    record_delimiter: '\n',
    ltrim: true,
    relax_column_count: true,
    relax_quotes: true,
  });
  return rows.map((row) => row.map(cleanCell));
}
