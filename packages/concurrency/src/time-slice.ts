const SLICE_MS = 6;

/**
 * Shares the event loop between groups of CPU-bound work. Each event loop iteration gives one
 * slice to one group, in round-robin order, so a group's share does not depend on its task count.
 * The state is per process because the event loop is.
 */
const waitersByGroup = new Map<string, (() => void)[]>();
let activeGroup: string | undefined;
let sliceEndMs = 0;
let isScheduled = false;

/** Whether `group` must yield: `while (shouldYield(group)) await yieldToEventLoop(group)`. */
export function shouldYield(group = ''): boolean {
  if (performance.now() > sliceEndMs) return true;
  return group !== activeGroup && waitersByGroup.has(group);
}

/** Resolves in the next slice of `group`, after timers and I/O callbacks have run. */
export function yieldToEventLoop(group = ''): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<void>();
  waitersByGroup.getOrInsertComputed(group, () => []).push(resolve);
  scheduleSlice();
  return promise;
}

function scheduleSlice(): void {
  if (isScheduled) return;
  isScheduled = true;
  setImmediate(startSlice);
}

function startSlice(): void {
  isScheduled = false;
  const next = waitersByGroup.entries().next().value;
  if (!next) return;
  const [group, waiters] = next;
  waitersByGroup.delete(group);
  activeGroup = group;
  sliceEndMs = performance.now() + SLICE_MS;
  for (const resolve of waiters) resolve();
  if (waitersByGroup.size > 0) scheduleSlice();
}
