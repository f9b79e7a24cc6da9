import { randomUUID } from 'node:crypto';

export type Chunks = AsyncIterable<Buffer | string> | Iterable<Buffer | string>;

const ITEMS_PER_CHUNK = 2000;

/** A placeholder for an array in a response. Each chunk is the JSON of one or more items. */
export class StreamedArray {
  readonly chunks: Chunks;

  constructor(chunks: Chunks) {
    this.chunks = chunks;
  }

  /** For an array too long to serialise in one step. */
  static from(items: readonly unknown[]): StreamedArray {
    return new StreamedArray(serializeInChunks(items));
  }
}

/**
 * A placeholder that replaces its own key in a response. Its chunks concatenate to members of a
 * JSON object.
 */
export class StreamedMembers {
  readonly chunks: Chunks;

  constructor(chunks: Chunks) {
    this.chunks = chunks;
  }
}

/** Serialises `items` as one chunk of a `StreamedArray`. */
export function serializeItems(items: readonly unknown[]): string {
  return JSON.stringify(items).slice(1, -1);
}

export async function* serializeJsonChunks(body: object): AsyncGenerator<Buffer | string> {
  // The marker is random, so that text from a site cannot collide with it.
  const marker = randomUUID();
  const streams: (StreamedArray | StreamedMembers)[] = [];
  const frame = JSON.stringify(body, (_key, value: unknown) => {
    if (!(value instanceof StreamedArray || value instanceof StreamedMembers)) return value;
    streams.push(value);
    return value instanceof StreamedArray ? [marker] : marker;
  });

  for (const [index, text] of frame.split(`"${marker}"`).entries()) {
    const stream = streams[index];
    if (stream instanceof StreamedMembers) {
      yield text.replace(/"\w+":$/, '');
      yield* stream.chunks;
    } else {
      yield text;
      yield* joinWithCommas(streams[index]?.chunks ?? []);
    }
  }
}

async function* joinWithCommas(chunks: Chunks): AsyncGenerator<Buffer | string> {
  let isFirst = true;
  for await (const chunk of chunks) {
    if (!isFirst) yield ',';
    yield chunk;
    isFirst = false;
  }
}

function* serializeInChunks(items: readonly unknown[]): Generator<string> {
  for (let start = 0; start < items.length; start += ITEMS_PER_CHUNK) {
    yield serializeItems(items.slice(start, start + ITEMS_PER_CHUNK));
  }
}
