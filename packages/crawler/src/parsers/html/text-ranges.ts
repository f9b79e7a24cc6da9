/** A half-open range of indexes into a page's text chunks. */
export interface Range {
  start: number;
  end: number;
}

export function overlaps(a: Range, b: Range): boolean {
  return a.start < b.end && b.start < a.end;
}

export function contains(outer: Range, inner: Range): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

/** The parts of `root` outside those of `gaps` that it contains, in order. */
export function subtractRanges(root: Range, gaps: Range[]): Range[] {
  const ranges: Range[] = [];
  let { start } = root;
  for (const gap of gaps.filter((each) => contains(root, each)).sort((a, b) => a.start - b.start)) {
    if (gap.start > start) ranges.push({ start, end: gap.start });
    start = Math.max(start, gap.end);
  }
  ranges.push({ start, end: root.end });
  return ranges;
}

/** The `items` that start inside one of `ranges`. Both arrays are sorted by `start`. */
export function filterByRanges<Item extends Pick<Range, 'start'>>(
  items: Item[],
  ranges: Range[],
): Item[] {
  let index = 0;
  return items.filter(({ start }) => {
    while (index < ranges.length && ranges[index]!.end <= start) index += 1;
    return index < ranges.length && ranges[index]!.start <= start;
  });
}
