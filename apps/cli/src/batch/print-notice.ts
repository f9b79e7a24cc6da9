import { sanitizeText } from '../terminal.ts';

/** Prints one sanitised line to stderr. */
export function printNotice(text: string): void {
  process.stderr.write(`${sanitizeText(text)}\n`);
}
