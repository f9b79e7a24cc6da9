import { zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import { MAX_INLINKS, type Inlinks } from '@mapmill/contracts';
import { isPlainUrl, type Scope } from '@mapmill/urls';
import type { Outlink } from '../model/outlinks.ts';
import { normalizeUrl } from '../model/queued-link.ts';
import { cleanText } from '../model/site-text.ts';
import { HashTable } from './hash-table.ts';

const BLOCK_EDGES = 50_000;
const MAX_TEXT_LENGTH = 200;
/** An edge is the source's index, the target's id and the length of the anchor text. */
const EDGE_WORDS = 3;

/** Compressed edges, and their concatenated anchor texts. */
interface Block {
  edgeBytes: number;
  edges: Buffer;
  texts: Buffer;
}

/** The links between the pages of an audit. Only the URLs of fetched pages are kept as strings. */
export class LinkGraph {
  readonly #scope: Scope;
  readonly #maxTargets: number;
  readonly #targetIds = new HashTable();
  /** By target id. Ids start at 1. */
  readonly #inlinkCounts = [0];
  readonly #sources: string[] = [];
  readonly #blocks: Block[] = [];
  readonly #edges: number[] = [];
  readonly #texts: string[] = [];

  /** Links to further URLs than `maxTargets` are ignored, since those can never be fetched. */
  constructor(scope: Scope, maxTargets: number) {
    this.#scope = scope;
    this.#maxTargets = maxTargets;
  }

  /** Makes sure that links to `url` are recorded, however many other targets there are. */
  addTarget(url: string): void {
    this.#getTargetId(url, true);
  }

  addPage(url: string, outlinks: readonly Outlink[]): void {
    const source = this.#sources.push(url) - 1;
    const targets = new Set([this.#getTargetId(url, true), 0]);
    for (const { url: targetUrl, text } of outlinks) {
      const target = this.#getTargetId(targetUrl, this.#targetIds.size < this.#maxTargets);
      if (targets.has(target)) continue;
      targets.add(target);
      if (++this.#inlinkCounts[target]! > MAX_INLINKS) continue;
      this.#edges.push(source, target, text.length);
      this.#texts.push(text);
    }
    if (this.#texts.length >= BLOCK_EDGES) this.#flush();
  }

  hasInlinks(url: string): boolean {
    return this.#inlinkCounts[this.#getTargetId(url, false)] !== 0;
  }

  /** The inlinks of each of `urls` that has any. Beyond `maxTotal` links, later URLs get only one. */
  getInlinks(urls: Iterable<string>, maxTotal: number): Map<string, Inlinks> {
    const byUrl = new Map<string, Inlinks>();
    const byId = new Map<number, Inlinks>();
    /** By target id, how many more inlinks to collect. */
    const remainingCounts = new Int32Array(this.#inlinkCounts.length);
    let remainingTotal = maxTotal;
    for (const url of urls) {
      const id = this.#getTargetId(url, false);
      const count = this.#inlinkCounts[id] ?? 0;
      if (count === 0) continue;
      remainingCounts[id] = Math.max(1, Math.min(count, MAX_INLINKS, remainingTotal));
      remainingTotal -= remainingCounts[id];
      byUrl.set(url, byId.getOrInsert(id, { inlink_count: count, inlinks: [] }));
    }
    for (const block of byId.size > 0 ? this.#flush() : []) {
      const edges = decompressEdges(block);
      let texts: string | undefined;
      for (let index = 0, textEnd = 0; index < edges.length; index += EDGE_WORDS) {
        const id = edges[index + 1]!;
        const textStart = textEnd;
        textEnd += edges[index + 2]!;
        if (remainingCounts[id] === 0) continue;
        remainingCounts[id]! -= 1;
        texts ??= zstdDecompressSync(block.texts).toString();
        const text = cleanText(texts.slice(textStart, textEnd), MAX_TEXT_LENGTH);
        byId.get(id)!.inlinks.push({ url: this.#sources[edges[index]!]!, text });
      }
    }
    return byUrl;
  }

  /**
   * Those of `urls`, which were passed to `addTarget`, that no chain of links leads to from `starts`.
   * `getAliases` gives the URLs that
   * are reached together with a fetched one: its redirect target, and its other variants.
   */
  findUnreachable(
    urls: readonly string[],
    starts: readonly string[],
    getAliases: (url: string) => Iterable<string>,
  ): string[] {
    const outlinks = this.#loadOutlinks();
    const sourceIndexes = new Map(
      this.#sources.map((url, index) => [this.#getTargetId(url, false), index]),
    );
    const getId = (url: string): number => this.#getTargetId(url, false);
    const isReached = new Uint8Array(this.#inlinkCounts.length);
    const pendingIds: number[] = [];
    function markReached(id: number): void {
      if (id === 0 || isReached[id]) return;
      isReached[id] = 1;
      pendingIds.push(id);
    }
    for (const url of starts) markReached(getId(url));
    // Some links to these were not stored, so they may be reachable.
    for (const [id, count] of this.#inlinkCounts.entries())
      if (count > MAX_INLINKS) markReached(id);
    for (let id; (id = pendingIds.pop());) {
      const index = sourceIndexes.get(id);
      if (index === undefined) continue;
      outlinks[index]?.forEach(markReached);
      for (const url of getAliases(this.#sources[index]!)) markReached(getId(url));
    }
    return urls.filter((url) => !isReached[getId(url)]);
  }

  /** The target ids of each source, by index. A page's edges are consecutive in one block. */
  #loadOutlinks(): Int32Array[] {
    const outlinks = Array.from({ length: this.#sources.length }, () => new Int32Array());
    for (const block of this.#flush()) {
      const edges = decompressEdges(block);
      const targets = new Int32Array(edges.length / EDGE_WORDS);
      for (let start = 0, end = 0; end < targets.length;) {
        targets[end] = edges[EDGE_WORDS * end++ + 1]!;
        if (edges[EDGE_WORDS * end] === edges[EDGE_WORDS * start]) continue;
        outlinks[edges[EDGE_WORDS * start]!] = targets.subarray(start, end);
        start = end;
      }
    }
    return outlinks;
  }

  /** Compresses the pending edges, and returns all blocks. */
  #flush(): Block[] {
    if (this.#texts.length === 0) return this.#blocks;
    // Copies, since zlib returns a view of a larger buffer.
    this.#blocks.push({
      edgeBytes: this.#edges.length * Int32Array.BYTES_PER_ELEMENT,
      edges: Buffer.from(zstdCompressSync(new Int32Array(this.#edges.splice(0)))),
      texts: Buffer.from(zstdCompressSync(this.#texts.splice(0).join(''))),
    });
    return this.#blocks;
  }

  /** Returns 0 for a URL that is out of scope, or that has no id and may not get one. */
  #getTargetId(url: string, canAdd: boolean): number {
    let key = url;
    if (!isPlainUrl(url, this.#scope.site.origin)) {
      const resolved = this.#scope.resolveAlias(new URL(url));
      if (!this.#scope.contains(resolved)) return 0;
      key = normalizeUrl(resolved);
    }
    const id = this.#targetIds.get(key);
    if (id !== 0 || !canAdd) return id;
    this.#targetIds.setCurrent(this.#inlinkCounts.length);
    return this.#inlinkCounts.push(0) - 1;
  }
}

function decompressEdges(block: Block): Int32Array {
  // With a chunk that is larger than the output, zlib concatenates nothing. Its buffers are aligned.
  const { edges, edgeBytes } = block;
  const { buffer, byteOffset } = zstdDecompressSync(edges, { chunkSize: edgeBytes + 64 });
  return new Int32Array(buffer, byteOffset, edgeBytes / Int32Array.BYTES_PER_ELEMENT);
}
