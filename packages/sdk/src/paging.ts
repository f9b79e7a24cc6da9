const MAX_LIMIT = 500;

interface PageChoice {
  page: number;
  limit: number;
}

/**
 * Yields each item of a listing once, despite concurrent insertions and deletions. These shift the
 * page boundaries, so each page is chosen to overlap the previous one, and is accepted only if it
 * contains an item that was already seen: the overlap proves that no item was skipped.
 */
export async function* iterateListing<Item extends { id: string }>(
  readPage: (choice: PageChoice) => Promise<Item[]>,
): AsyncGenerator<Item> {
  const seen = new Set<string>();
  let lastSeenIndex = 0;
  for (;;) {
    const { page, limit } = selectOverlappingPage(lastSeenIndex);
    const items = await readPage({ page, limit });
    if (page > 1 && !items.some((item) => seen.has(item.id))) {
      lastSeenIndex = Math.max(0, lastSeenIndex - limit);
      continue;
    }
    for (const item of items) {
      if (seen.has(item.id)) continue;
      seen.add(item.id);
      yield item;
    }
    if (items.length < limit) return;
    lastSeenIndex = page * limit - 1;
  }
}

function selectOverlappingPage(index: number): PageChoice {
  let best = { page: 0, limit: 0 };
  for (let limit = MAX_LIMIT; limit > MAX_LIMIT / 2; limit--) {
    const page = Math.floor(index / limit) + 1;
    if (page * limit > best.page * best.limit) best = { page, limit };
  }
  return best;
}
