import { isSiteCell } from './site-cell.ts';
import { isPlaceholder } from './site-url.ts';

/** `cleanCell` removes it. Before a quote, it makes the CSV parser read the quote as text. */
const WORD_JOINER = '\u2060';

/**
 * Escapes each quote that starts a cell without enclosing it, as in `"big shop`. A CSV parser would
 * read all rows up to the next quote as part of that cell.
 */
export function escapeStrayQuotes(text: string, delimiter: string): string {
  const boundary = `\\n\\u${delimiter.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const openingQuote = new RegExp(`"(?<=(?:^|[${boundary}])[^\\S${boundary}]*")`, 'g');
  const cellEnd = new RegExp(`[^\\S${boundary}]*(?:[${boundary}]|$)`, 'y');

  const chunks: string[] = [];
  let copiedLength = 0;
  for (let match = openingQuote.exec(text); match; match = openingQuote.exec(text)) {
    const start = match.index;
    const end = findClosingQuote(text, start);
    cellEnd.lastIndex = end + 1;
    if (end !== -1 && cellEnd.test(text) && !enclosesRows(text, start, end, delimiter)) {
      openingQuote.lastIndex = end + 1;
    } else {
      chunks.push(text.slice(copiedLength, start));
      copiedLength = start;
    }
  }
  return [...chunks, text.slice(copiedLength)].join(WORD_JOINER);
}

function findClosingQuote(text: string, start: number): number {
  let index = text.indexOf('"', start + 1);
  while (index !== -1 && text[index + 1] === '"') index = text.indexOf('"', index + 2);
  return index;
}

/** Whether the text between the quotes at `start` and `end` is several rows instead of one cell. */
function enclosesRows(text: string, start: number, end: number, delimiter: string): boolean {
  const enclosed = text.slice(start + 1, end);
  if (!enclosed.includes('\n') || !enclosed.includes(delimiter)) return false;
  // A multi-line note often contains a comma or semicolon, but practically never a tab.
  if (delimiter === '\t') return true;

  const enclosedRows = enclosed.split('\n').map((line) => line.split(delimiter));
  if (isSiteCell(enclosedRows[0]?.[0] ?? '')) return false;
  const lineEnd = text.indexOf('\n', end);
  const cellCounts = text
    .slice(text.lastIndexOf('\n', start) + 1, lineEnd === -1 ? undefined : lineEnd)
    .split('\n')
    .map((line) => line.split(delimiter).length);
  // Rows have equal cell counts, and a URL or a placeholder for one.
  const rows = enclosedRows.filter((_, index) => cellCounts[index] === cellCounts[0]);
  return rows.length > 1 && rows.flat().some((cell) => isSiteCell(cell) || isPlaceholder(cell));
}
