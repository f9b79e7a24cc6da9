export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Turns a fragment such as "must not be empty" into a sentence. */
export function toSentence(fragment: string): string {
  const text = capitalize(fragment);
  return /[.!?]$/.test(text) ? text : `${text}.`;
}

/** Splits `text` into trimmed, non-empty lines. */
export function splitNonEmptyLines(text: string): string[] {
  return text
    .split(/\r\n?|\n/)
    .map((line) => line.trim())
    .filter(Boolean);
}
