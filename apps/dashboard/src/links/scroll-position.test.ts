import { expect, test } from 'vitest';
import { getScrollPosition, MAX_TRACK_PX } from './scroll-position.ts';

const TOP = { scrollTop: 0, offset: 0 };
const LONG = { listPx: 36 * 5_000_000, viewportPx: 400 };

test('offset equals scrollTop for a list shorter than MAX_TRACK_PX', () => {
  expect(getScrollPosition(TOP, 900_000, { listPx: 3_600_000, viewportPx: 400 }).offset).toBe(
    900_000,
  );
});

test('maps the ends of the scroll track to the ends of the list', () => {
  const end = getScrollPosition(TOP, MAX_TRACK_PX - 400, LONG);
  expect(end.offset).toBe(LONG.listPx - 400);
  expect(getScrollPosition(end, 0, LONG).offset).toBe(0);
});

test('scales large scroll deltas proportionally and applies small ones unscaled', () => {
  const middle = getScrollPosition(TOP, (MAX_TRACK_PX - 400) / 2, LONG);
  expect(middle.offset).toBe((LONG.listPx - 400) / 2);
  expect(getScrollPosition(middle, middle.scrollTop + 100, LONG).offset).toBe(middle.offset + 100);
  expect(getScrollPosition(middle, middle.scrollTop - 40, LONG).offset).toBe(middle.offset - 40);
});
