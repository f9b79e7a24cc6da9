import { createValidationError } from '@mapmill/contracts';

// A cursor contains a prefix of its monitor's ID, so that another monitor rejects it.
const ID_LENGTH = 8;

/** Returns the cursor that points before the change at `index`. */
export function toCursor(monitorId: string, index: number): string {
  return `${monitorId.slice(0, ID_LENGTH)}-${index}`;
}

/** Returns the index that `cursor` points to, in a feed with `changeCount` changes. */
export function parseCursor(monitorId: string, cursor: string, changeCount: number): number {
  const index = Number(/-(\d+)$/.exec(cursor)?.[1]);
  if (index <= changeCount && cursor === toCursor(monitorId, index)) return index;
  throw createValidationError([
    { field: 'after', message: "is not a cursor of this monitor's feed" },
  ]);
}
