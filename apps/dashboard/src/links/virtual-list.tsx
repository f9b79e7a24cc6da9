import { observeElementOffset, useVirtualizer } from '@tanstack/react-virtual';
import { useRef, type ReactNode } from 'react';
import { getScrollPosition, MAX_TRACK_PX, type ScrollPosition } from './scroll-position.ts';
import { moveBetweenRows } from './keyboard-navigation.ts';
import './virtual-list.css';

const ROW_PX = 36;
/** Maximum row count for variable row heights, which require measuring each row. */
const MAX_WRAPPING_ROWS = 50_000;

interface VirtualListProps {
  label: string;
  count: number;
  children: (index: number) => ReactNode;
}

/** A scrollable list of any length that renders only the visible rows. */
export function VirtualList({ label, count, children }: VirtualListProps) {
  const viewport = useRef<HTMLDivElement>(null);
  const position = useRef<ScrollPosition>({ scrollTop: 0, offset: 0 });

  const wraps = count <= MAX_WRAPPING_ROWS;

  const rows = useVirtualizer({
    count,
    getScrollElement: () => viewport.current,
    estimateSize: () => ROW_PX,
    overscan: 12,
    observeElementOffset: (virtualizer, report) =>
      observeElementOffset(virtualizer, (scrollTop, isScrolling) => {
        position.current = getScrollPosition(position.current, scrollTop, {
          listPx: virtualizer.options.count * ROW_PX,
          viewportPx: viewport.current?.clientHeight ?? 0,
        });
        report(position.current.offset, isScrolling);
      }),
  });

  const shiftPx = position.current.offset - position.current.scrollTop;
  return (
    <div
      ref={viewport}
      className="virtual-list"
      tabIndex={0}
      role="group"
      aria-label={label}
      onKeyDown={moveBetweenRows}
    >
      <ol
        data-wraps={wraps || undefined}
        style={{ height: Math.min(rows.getTotalSize(), MAX_TRACK_PX) }}
      >
        {rows.getVirtualItems().map(({ index, start }) => (
          <li
            key={index}
            ref={wraps ? rows.measureElement : undefined}
            data-index={index}
            aria-posinset={index + 1}
            aria-setsize={count}
            style={{ top: start - shiftPx, minHeight: ROW_PX }}
          >
            {children(index)}
          </li>
        ))}
      </ol>
    </div>
  );
}
