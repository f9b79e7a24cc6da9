const TERMINAL_CONTROLS = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Replaces control characters, so that untrusted `text` cannot send terminal escape codes. */
export function sanitizeText(text: string): string {
  return text.replace(TERMINAL_CONTROLS, (control) => (/\s/.test(control) ? ' ' : '\uFFFD'));
}
