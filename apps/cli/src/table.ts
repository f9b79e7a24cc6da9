import { sanitizeText } from './terminal.ts';

const GAP = '  ';
const MAX_ALIGNED_WIDTH = 50;
const MIN_LAST_WIDTH = 20;

export type Cell = string | number | null | undefined;

/** Formats aligned columns. On a TTY the last column is truncated to the terminal width. */
export function formatTable(header: string[], rows: Cell[][]): string {
  const lines = [header, ...rows].map((row) => row.map(formatCell));
  const columns = header.map((_, index) => ({
    // A cell longer than `MAX_ALIGNED_WIDTH` shifts only its own row.
    width: lines.reduce((widest, line) => {
      const length = line[index]?.length ?? 0;
      return length > MAX_ALIGNED_WIDTH ? widest : Math.max(widest, length);
    }, 0),
    isNumeric: rows.some((row) => typeof row[index] === 'number'),
  }));

  const text = lines.map((line) => {
    const cells = columns.map(({ width, isNumeric }, index) => {
      const cell = line[index] ?? '';
      return isNumeric ? cell.padStart(width) : cell.padEnd(width);
    });
    const last = cells.pop()?.trimEnd() ?? '';
    const start = cells.map((cell) => cell + GAP).join('');
    return `${(start + truncateToTerminal(last, start.length)).trimEnd()}\n`;
  });
  return text.join('');
}

function formatCell(cell: Cell): string {
  return typeof cell === 'number' ? cell.toLocaleString('en') : sanitizeText(cell ?? '');
}

function truncateToTerminal(text: string, usedWidth: number): string {
  const availableWidth = Math.max(MIN_LAST_WIDTH, (process.stdout.columns || Infinity) - usedWidth);
  return text.length > availableWidth ? `${text.slice(0, availableWidth - 1)}…` : text;
}
