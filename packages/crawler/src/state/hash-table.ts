import { MAX_URL_LENGTH } from '@mapmill/contracts';

const INITIAL_SLOTS = 64;
const MAX_LOAD = 0.7;
/** A slot has the two halves of a hash and then the value, which is 0 while the slot is free. */
const SLOT_WORDS = 3;

const keyWords = new Int32Array(MAX_URL_LENGTH / 4 + 32);
const keyBytes = Buffer.from(keyWords.buffer);

const generateSeed = (): number => (Math.random() * 2 ** 32) | 0;

/**
 * Maps ASCII strings to nonzero 32-bit integers, storing only a seeded 64-bit hash of each key.
 * Among ten million keys, the probability of any collision is below one in 300,000.
 */
export class HashTable {
  readonly #seeds = Int32Array.of(generateSeed(), generateSeed());
  /** The hash of the key that was last passed to `get`. */
  readonly #hash = new Int32Array(2);
  #offset = 0;
  #table = new Int32Array(INITIAL_SLOTS * SLOT_WORDS);
  #size = 0;

  get size(): number {
    return this.#size;
  }

  /** Returns 0 if `key` is absent. */
  get(key: string): number {
    const length = keyBytes.write(key, 0, keyBytes.length - 4, 'latin1');
    keyBytes[length] = keyBytes[length + 1] = keyBytes[length + 2] = 0;
    let high = this.#seeds[0]!;
    let low = this.#seeds[1]!;
    for (let index = 0; index * 4 < length; index++) {
      const word = keyWords[index]!;
      high = mixBits(high ^ word, 0x85ebca6b, 0xc2b2ae35);
      low = mixBits((low + word) | 0, 0x7feb352d, 0x846ca68b);
    }
    this.#hash[0] = high;
    this.#hash[1] = low;
    this.#offset = findSlot(this.#table, high, low);
    return this.#table[this.#offset + 2]!;
  }

  /** Sets the value of the key that was last passed to `get`, without hashing it again. */
  setCurrent(value: number): void {
    const table = this.#table;
    const offset = this.#offset;
    const isNew = table[offset + 2] === 0;
    table[offset] = this.#hash[0]!;
    table[offset + 1] = this.#hash[1]!;
    table[offset + 2] = value;
    if (isNew && ++this.#size * SLOT_WORDS > table.length * MAX_LOAD) this.#resize();
  }

  #resize(): void {
    const previous = this.#table;
    // A memory page that is read before it is written faults twice.
    const table = new Int32Array(previous.length * 2).fill(0);
    for (let from = 0; from < previous.length; from += SLOT_WORDS) {
      if (previous[from + 2] === 0) continue;
      const to = findSlot(table, previous[from]!, previous[from + 1]!);
      for (let word = 0; word < SLOT_WORDS; word++) table[to + word] = previous[from + word]!;
    }
    this.#table = table;
    this.#offset = findSlot(table, this.#hash[0]!, this.#hash[1]!);
    // Frees the memory now, and not at the next full garbage collection.
    previous.buffer.transfer(0);
  }
}

/** The offset of the slot that has this hash, or of the free slot for it. */
function findSlot(table: Int32Array, high: number, low: number): number {
  const mask = table.length / SLOT_WORDS - 1;
  for (let slot = (high ^ (low >>> 8)) & mask; ; slot = (slot + 1) & mask) {
    const offset = slot * SLOT_WORDS;
    if (table[offset + 2] === 0) return offset;
    if (table[offset] === high && table[offset + 1] === low) return offset;
  }
}

function mixBits(value: number, first: number, second: number): number {
  const mixed = Math.imul(value ^ (value >>> 16), first);
  return Math.imul(mixed ^ (mixed >>> 15), second);
}
