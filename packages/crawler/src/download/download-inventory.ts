import { FetchError } from '@mapmill/http';
import type { Entry } from '../model/entry.ts';
import { readBodyBytes } from '../parsers/body/body-text.ts';
import {
  InventoryError,
  parseInventory,
  type InventorySource,
} from '../parsers/inventory/inventory.ts';
import type { Downloader } from './downloader.ts';

const MAX_RETRIES = 2;

export interface InventoryRecord {
  entries: Entry[];
  /** The inventory's further documents. */
  next: InventorySource[];
  bytes: number;
  /** Why it could not be read, as a clause. */
  failure?: string;
  wasInterrupted?: boolean;
}

/** Fetches and parses one inventory document. A failure is reported in the record. */
export async function downloadInventory(
  downloader: Downloader,
  source: InventorySource,
  prefetchUntil: Promise<void> | undefined,
): Promise<InventoryRecord> {
  const { maxSitemapBytes } = downloader.job.options;
  const options = { accept: '*/*', maxRetries: MAX_RETRIES, prefetchUntil };
  const empty = { entries: [], next: [], bytes: 0 };
  try {
    return await downloader.request(new URL(source.url), options, async (response) => {
      const { url, status, headers } = response;
      response.retryIfTransient();
      if (status >= 300) return { ...empty, failure: `it responded with HTTP ${status}` };
      const { bytes: body, error } = await readBodyBytes(response, maxSitemapBytes);
      if (error?.kind === 'network') throw error.error;
      if (error) return { ...empty, failure: error.cause };
      const parsed = await parseInventory(source, { url, headers, body }, maxSitemapBytes);
      return { ...parsed, bytes: body.length };
    });
  } catch (error) {
    if (!(error instanceof FetchError || error instanceof InventoryError)) throw error;
    return { ...empty, failure: error.message, wasInterrupted: downloader.signal.aborted };
  }
}
