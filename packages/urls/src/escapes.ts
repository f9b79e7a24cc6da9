const ESCAPES = /(?:%[\da-f]{2})+/gi;

/** Decodes the percent-escapes that form valid UTF-8, and leaves the others. */
export function decodeEscapes(text: string): string {
  if (!text.includes('%')) return text;
  return text.replace(ESCAPES, (escapes) => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      return escapes;
    }
  });
}
