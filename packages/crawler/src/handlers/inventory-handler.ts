import { formatCount } from '@mapmill/text';
import { downloadInventory, type InventoryRecord } from '../download/download-inventory.ts';
import { splitIntoBatches, type EntryBatch } from '../model/entry-batch.ts';
import { isExhaustive, type InventorySource } from '../parsers/inventory/inventory.ts';
import type {
  Download,
  DownloadContext,
  PrefetchLimits,
  RequestHandler,
} from '../state/request-queue.ts';
import type { CrawlContext } from './crawl-context.ts';

const PREFETCH_LIMITS: PrefetchLimits = { concurrency: 6, distance: 12, bytes: 8 * 1024 * 1024 };
const ENTRY_BYTES = 300;

/** One inventory, which may consist of several documents. */
interface Inventory {
  source: InventorySource;
  entryCount: number;
  hasFailure: boolean;
}

interface InventoryRequest {
  source: InventorySource;
  inventory: Inventory;
}

/** Lists the pages in the inventories that a site's software publishes. */
export class InventoryHandler implements RequestHandler<InventoryRequest, InventoryRecord, void> {
  readonly #context: CrawlContext;
  readonly #inventories: Inventory[] = [];
  readonly #requestedUrls = new Set<string>();

  constructor(context: CrawlContext) {
    this.#context = context;
  }

  /** Whether any inventory has listed a page. */
  get hasEntries(): boolean {
    return this.#inventories.some(({ entryCount }) => entryCount > 0);
  }

  /** Whether every inventory of some software that lists all of its pages was read completely. */
  get isComplete(): boolean {
    return Map.groupBy(this.#inventories, ({ source }) => source.software)
      .entries()
      .some(
        ([software, inventories]) =>
          isExhaustive(software) &&
          inventories.every(({ entryCount, hasFailure }) => entryCount > 0 && !hasFailure),
      );
  }

  enqueue(sources: InventorySource[]): void {
    for (const source of sources) {
      const inventory = { source, entryCount: 0, hasFailure: false };
      if (this.#enqueueDocument({ source, inventory })) this.#inventories.push(inventory);
    }
  }

  getPrefetchLimits(): PrefetchLimits {
    return this.#context.output.remainingCount > 0
      ? PREFETCH_LIMITS
      : { ...PREFETCH_LIMITS, concurrency: 0 };
  }

  async download(
    { source }: InventoryRequest,
    { whenHead, push }: DownloadContext<InventoryRequest, InventoryRecord>,
  ): Promise<void> {
    const record = await downloadInventory(this.#context.downloader, source, whenHead);
    push(record, record.entries.length * ENTRY_BYTES);
  }

  async *process({
    request: { source, inventory },
    readChunk,
    getResult,
  }: Download<InventoryRequest, InventoryRecord, void>): AsyncGenerator<EntryBatch, void> {
    const { summary, output } = this.#context;
    if (output.remainingCount === 0) return;
    const record = await readChunk();
    await getResult();
    if (!record) return;
    const { entries, next, failure, wasInterrupted } = record;
    inventory.entryCount += entries.length;
    inventory.hasFailure ||= failure !== undefined;
    if (wasInterrupted) summary.markInterrupted();
    else if (failure) {
      const message = `The ${source.software} inventory ${source.url} could not be read: ${failure}.`;
      summary.addIssue({ code: 'inventory_failed', url: source.url, message, isNote: true });
    }
    for (const nextSource of next) this.#enqueueDocument({ source: nextSource, inventory });
    yield* splitIntoBatches(entries, { source: 'inventory', base: new URL(source.url) });
  }

  finish(): void {
    const { summary } = this.#context;
    for (const { source, entryCount: count } of this.#inventories) {
      if (count === 0) continue;
      const message = `Read ${formatCount(count, 'page')} from the ${source.software} inventory ${source.url}.`;
      summary.addIssue({ code: 'inventory_used', url: source.url, message, count, isNote: true });
      summary.addCoverage('inventory');
    }
  }

  #enqueueDocument(request: InventoryRequest): boolean {
    const { job, site, queue, summary } = this.#context;
    const { url } = request.source;
    if (this.#requestedUrls.has(url) || !site.scope.contains(new URL(url))) return false;
    if (this.#requestedUrls.size >= job.options.maxSitemaps) {
      const message = `The inventory has more than ${job.options.maxSitemaps} documents, and the rest were not read. Raise maxSitemaps to read them.`;
      summary.addIssue({ code: 'too_many_sitemaps', message, truncates: 'sitemaps' });
      return false;
    }
    this.#requestedUrls.add(url);
    queue.enqueue(this, request);
    return true;
  }
}
