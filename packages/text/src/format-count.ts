/** "1 page", "2,000 pages". */
export function formatCount(count: number, singular: string, plural = `${singular}s`): string {
  return `${groupDigits(count)} ${count === 1 ? singular : plural}`;
}

// Not toLocaleString, whose first call loads ICU's data and so slows every start.
function groupDigits(count: number): string {
  return String(count).replace(/^\d+/, (digits) => digits.replace(/\B(?=(?:\d{3})+$)/g, ','));
}
