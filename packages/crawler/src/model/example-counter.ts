import { cleanText } from './site-text.ts';

const MAX_EXAMPLES = 3;
const MAX_EXAMPLE_LENGTH = 200;

/** Counts occurrences, and keeps the first distinct examples. */
export class ExampleCounter {
  count = 0;
  readonly examples: string[] = [];

  add(example: string): void {
    // Only the first occurrences are inspected, so that millions of equal examples are cheap.
    if (++this.count > 4 * MAX_EXAMPLES || this.examples.length === MAX_EXAMPLES) return;
    const redacted = cleanText(example.replace(/\/\/[^/]*@/, '//***@'), MAX_EXAMPLE_LENGTH);
    if (!this.examples.includes(redacted)) this.examples.push(redacted);
  }

  /** The examples, formatted as the final clause of a warning. */
  get suchAs(): string {
    return `such as ${this.examples.map((example) => `"${example}"`).join(', ')}`;
  }
}
