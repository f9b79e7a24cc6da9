import { useState, type ReactNode } from 'react';
import { formatNumber } from '../text/numbers.ts';

const INCREMENT = 100;

interface ShowMoreProps<Item> {
  items: readonly Item[];
  /** Number of items that are rendered initially. */
  first: number;
  /** Renders one `<li>`. */
  children: (item: Item, index: number) => ReactNode;
}

/** Renders a long list incrementally, with a "Show more" button. */
export function ShowMore<Item>({ items, first, children }: ShowMoreProps<Item>) {
  const [visibleCount, setShown] = useState(first);
  const remainingCount = items.length - visibleCount;
  return (
    <>
      {items.slice(0, visibleCount).map(children)}
      {remainingCount > 0 && (
        <li className="show-more">
          <button
            type="button"
            className="text-link"
            onClick={() => setShown(visibleCount + INCREMENT)}
          >
            {remainingCount > INCREMENT
              ? `Show ${INCREMENT} of ${formatNumber(remainingCount)} more`
              : `Show ${remainingCount} more`}
          </button>
        </li>
      )}
    </>
  );
}
