import type { IncomingHttpHeaders } from 'node:http';
import { FetchError, type HttpResponse } from '@mapmill/http';
import pTimeout from 'p-timeout';
import { readBodyBytes } from '../../parsers/body/body-text.ts';
import type { Downloader } from '../downloader.ts';

const MAX_RESOURCE_BYTES = 30 * 1024 * 1024;
const MAX_CACHE_BYTES = 32 * 1024 * 1024;
const MAX_RETRIES = 2;
const EVENT_STREAM = /^text\/event-stream/i;
/** Lets a tab reuse a script from its memory cache, with its compiled code. */
const CACHE_HEADERS = {
  'cache-control': 'max-age=86400',
  age: undefined,
  date: undefined,
  pragma: undefined,
  vary: undefined,
};

export interface ResourceRequest {
  url: URL;
  method: string;
  /** With lower-case names. */
  headers: Record<string, string>;
  body: Buffer | undefined;
  /** A script or style sheet, which is requested once for each map. */
  isCacheable: boolean;
}

export interface Resource {
  status: number;
  headers: IncomingHttpHeaders;
  /** Decompressed. */
  body: Buffer;
}

/** Sends the browser's HTTP requests through a map's downloader, without following redirects. */
export class ResourceLoader {
  readonly #downloader: Downloader;
  readonly #cache = new Map<string, Promise<Resource>>();
  #cacheBytes = 0;

  constructor(downloader: Downloader) {
    this.#downloader = downloader;
    downloader.signal.addEventListener('abort', () => this.#addCacheBytes(-this.#cacheBytes));
  }

  load(request: ResourceRequest): Promise<Resource> {
    if (!request.isCacheable) return this.#fetch(request);
    // The CORS headers of the response depend on `origin`.
    const key = `${request.headers['origin']} ${request.url.href}`;
    return this.#cache.getOrInsertComputed(key, () => this.#fetchIntoCache(key, request));
  }

  async #fetchIntoCache(key: string, request: ResourceRequest): Promise<Resource> {
    let isCached = false;
    try {
      const resource = await this.#fetch(request);
      if (resource.status !== 200) return resource;
      const { network, signal } = this.#downloader;
      const hasCapacity = this.#cacheBytes + resource.body.length <= MAX_CACHE_BYTES;
      isCached = hasCapacity && !network.budget.isBufferFull && !signal.aborted;
      if (isCached) this.#addCacheBytes(resource.body.length);
      return { ...resource, headers: { ...resource.headers, ...CACHE_HEADERS } };
    } finally {
      if (!isCached) this.#cache.delete(key);
    }
  }

  #fetch({ url, method, headers, body }: ResourceRequest): Promise<Resource> {
    const accept = headers['accept'] ?? '*/*';
    return this.#downloader.requestForBrowser(
      url,
      { accept, method, headers, body, maxRetries: MAX_RETRIES, shouldFollow: () => false },
      (response) => this.#read(response),
    );
  }

  async #read(response: HttpResponse): Promise<Resource> {
    const { status, headers } = response;
    response.retryIfTransient();
    if (EVENT_STREAM.test(headers['content-type'] ?? '')) {
      return { status, headers, body: Buffer.alloc(0) };
    }
    const { requestTimeout } = this.#downloader.job.options;
    const { bytes, error } = await pTimeout(readBodyBytes(response, MAX_RESOURCE_BYTES), {
      milliseconds: requestTimeout,
      message: new FetchError('timeout', `its body did not end in ${requestTimeout} ms`),
    });
    if (error) throw error.kind === 'network' ? error.error : new Error(error.cause);
    return { status, headers, body: bytes };
  }

  #addCacheBytes(bytes: number): void {
    this.#cacheBytes += bytes;
    this.#downloader.network.budget.bufferedBytes += bytes;
  }
}
