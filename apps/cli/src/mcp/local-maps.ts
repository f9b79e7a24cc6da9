import { randomUUID } from 'node:crypto';
import { MapmillError, parseSeed, splitSeedCredentials, type MapResult } from '@mapmill/contracts';
import type { CrawlerClient } from '@mapmill/crawler';
import { MAX_MAP_LINKS, type StoredMap, type MapBackend } from '@mapmill/mcp';
import { LRUCache } from 'lru-cache';

const MAX_MAPS = 100;
/** Total JSON size of the cached maps: about 500,000 links. */
const MAX_CHARACTERS = 50_000_000;

interface LocalMap {
  result: MapResult;
  /** Equal for maps of the same URL and selection. */
  request: string;
  /** Sequence number within this process. */
  number: number;
}

/** Maps in this process, and keeps the most recently used results in memory. */
export class LocalMaps implements MapBackend {
  readonly #crawler: Pick<CrawlerClient, 'map'>;
  readonly #maps: LRUCache<string, LocalMap>;
  #count = 0;

  constructor(crawler: Pick<CrawlerClient, 'map'>, maxCharacters = MAX_CHARACTERS) {
    this.#crawler = crawler;
    this.#maps = new LRUCache({
      max: MAX_MAPS,
      maxSize: maxCharacters,
      // Capped so that any two maps fit in the cache and can be compared.
      sizeCalculation: ({ result }) => Math.min(getJsonSize(result), maxCharacters >> 1),
    });
  }

  async map(...[url, options, call]: Parameters<MapBackend['map']>): Promise<StoredMap> {
    const limit = options.limit ?? MAX_MAP_LINKS;
    const result = await this.#crawler.map(url, { ...options, limit, ...call });
    // Random, so that an id from before a restart cannot match another map.
    const id = `map_${randomUUID().slice(0, 8)}`;
    const request = JSON.stringify([
      parseSeed(splitSeedCredentials(url).url).url,
      result.selection,
    ]);
    this.#maps.set(id, { result, request, number: ++this.#count });
    return this.read(id);
  }

  async read(id: string): Promise<StoredMap> {
    const { links, ...summary } = this.#find(id).result;
    return { id, ...summary, batches: [links] };
  }

  async findPreviousId(id: string): Promise<string | undefined> {
    const { request, number } = this.#find(id);
    const previous = [...this.#maps.entries()]
      .filter(([, map]) => map.request === request && map.number < number)
      .sort(([, a], [, b]) => b.number - a.number);
    return (previous.find(([, map]) => map.result.complete) ?? previous[0])?.[0];
  }

  inMemory<Result>(action: () => Promise<Result>): Promise<Result> {
    return action();
  }

  #find(id: string): LocalMap {
    const map = this.#maps.get(id);
    if (map) return map;
    throw new MapmillError(
      'RUN_NOT_FOUND',
      `There is no map ${id}. Only recent maps are kept, until the server stops: call map_site again.`,
    );
  }
}

function getJsonSize({ links, ...summary }: MapResult): number {
  const summarySize = JSON.stringify(summary).length;
  return links.reduce((size, link) => size + JSON.stringify(link).length, summarySize);
}
