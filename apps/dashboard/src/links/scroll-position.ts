/**
 * Browsers limit element height (Firefox to about 17 million pixels) and lose precision below that
 * limit.
 */
export const MAX_TRACK_PX = 8_000_000;

/** The viewport's `scrollTop`, and the corresponding pixel offset in the list. */
export interface ScrollPosition {
  scrollTop: number;
  offset: number;
}

/**
 * Maps `scrollTop` to an offset in a list that may be taller than `MAX_TRACK_PX`. Small deltas
 * (wheel, keyboard, touch) are applied unscaled, so that no row is skipped. Large deltas (scrollbar
 * drags) are scaled proportionally, and the ends of the track map to the ends of the list.
 */
export function getScrollPosition(
  from: ScrollPosition,
  scrollTop: number,
  { listPx, viewportPx }: { listPx: number; viewportPx: number },
): ScrollPosition {
  if (listPx <= MAX_TRACK_PX) return { scrollTop, offset: scrollTop };

  const lastScrollTop = MAX_TRACK_PX - viewportPx;
  const lastOffset = listPx - viewportPx;
  if (scrollTop <= 0) return { scrollTop, offset: 0 };
  if (scrollTop >= lastScrollTop - 1) return { scrollTop, offset: lastOffset };

  const step = scrollTop - from.scrollTop;
  const isJump = Math.abs(step) > 4 * viewportPx;
  const offset = isJump ? Math.round((scrollTop / lastScrollTop) * lastOffset) : from.offset + step;
  return { scrollTop, offset };
}
