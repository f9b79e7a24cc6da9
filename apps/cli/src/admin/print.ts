/** Prints `data` as JSON if `--json` is set, and `text` otherwise. */
export function printOutput(flags: { json?: boolean }, data: unknown, text: string): void {
  process.stdout.write(flags.json ? `${JSON.stringify(data, null, 2)}\n` : text);
}
