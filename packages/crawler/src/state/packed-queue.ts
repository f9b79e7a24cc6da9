import { constants, deflateRawSync, inflateRawSync } from 'node:zlib';

const CHUNK_ITEMS = 1000;

/** A first-in, first-out queue of JSON values. All chunks but the first and last are compressed. */
export class PackedQueue<Item> {
  #head: Item[] = [];
  readonly #chunks: Buffer[] = [];
  #tail: Item[] = [];
  #size = 0;
  #packedBytes = 0;

  get size(): number {
    return this.#size;
  }

  get packedBytes(): number {
    return this.#packedBytes;
  }

  push(item: Item): void {
    this.#size += 1;
    if (this.#tail.push(item) < CHUNK_ITEMS) return;
    const packed = deflateRawSync(JSON.stringify(this.#tail), { level: constants.Z_BEST_SPEED });
    // A copy, since zlib returns a part of a larger buffer.
    this.#chunks.push(Buffer.from(packed));
    this.#packedBytes += packed.length;
    this.#tail = [];
  }

  peek(): Item | undefined {
    if (this.#head.length === 0 && this.#size > 0) this.#head = this.#unpackChunk().reverse();
    return this.#head.at(-1);
  }

  shift(): Item | undefined {
    if (this.peek() === undefined) return undefined;
    this.#size -= 1;
    return this.#head.pop();
  }

  /** Removes each item as it is iterated. */
  *drain(): Generator<Item, void> {
    for (let item = this.shift(); item !== undefined; item = this.shift()) yield item;
  }

  #unpackChunk(): Item[] {
    const packed = this.#chunks.shift();
    if (!packed) return this.#tail.splice(0);
    this.#packedBytes -= packed.length;
    return JSON.parse(inflateRawSync(packed).toString()) as Item[];
  }
}
