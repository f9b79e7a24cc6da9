const SLICE_MS = 8;
const ITEMS_PER_CLOCK_READ = 1024;

/**
 * Calls `visit` for every item, yielding to the event loop every `SLICE_MS` to keep the page
 * responsive.
 */
export async function forEachInSlices<Item>(
  items: readonly Item[],
  visit: (item: Item) => void,
  signal?: AbortSignal,
): Promise<void> {
  let sliceEnd = performance.now() + SLICE_MS;
  let visited = 0;
  for (const item of items) {
    visit(item);
    if (++visited % ITEMS_PER_CLOCK_READ > 0 || performance.now() < sliceEnd) continue;
    await yieldToEventLoop();
    signal?.throwIfAborted();
    sliceEnd = performance.now() + SLICE_MS;
  }
}

// Browsers clamp `setTimeout` to 4 ms, and to 1 s in a hidden tab.
function yieldToEventLoop(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(undefined);
  });
}
