import { availableParallelism, cpus, totalmem } from 'node:os';

/** Formats a Markdown table with padded, aligned columns. */
export function formatMarkdownTable(header: readonly string[], rows: readonly string[][]): string {
  const widths = header.map((title, column) =>
    Math.max(3, title.length, ...rows.map((row) => row[column]?.length ?? 0)),
  );
  const formatRow = (cells: readonly string[]) =>
    `| ${widths.map((width, column) => (cells[column] ?? '').padEnd(width)).join(' | ')} |`;
  return [header, widths.map((width) => '-'.repeat(width)), ...rows].map(formatRow).join('\n');
}

/** Describes the hardware and runtime, for printing with the results. */
export function describeMachine(): string {
  const processor = `${availableParallelism()} cores (${cpus()[0]?.model ?? 'unknown'})`;
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `${processor}, ${memory}, ${process.platform} ${process.arch}, Node ${process.version}`;
}
