const ISO_8601 =
  /^\d{4}(?:-\d\d(?:-\d\d(?<time>[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?<offset>Z|[+-]\d\d:?\d\d)?)?)?)?$/;

/**
 * Parses an ISO 8601 date or time to ms since the Unix epoch, or returns NaN. A time without an
 * offset is UTC. `Date.parse` alone would use the local time zone, and accepts many non-ISO
 * strings.
 */
export function parseInstant(text: string): number {
  const parts = ISO_8601.exec(text)?.groups;
  if (!parts) return Number.NaN;
  return Date.parse(parts.time && !parts.offset ? `${text}Z` : text);
}
