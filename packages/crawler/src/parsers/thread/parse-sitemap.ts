import { yieldToEventLoop, shouldYield } from '@mapmill/concurrency';
import type { BodyText } from '../body/body-text.ts';
import { SitemapParser, type SitemapParserOptions } from '../sitemap/sitemap-parser.ts';
import {
  parseSitemapInput,
  unpackEntries,
  type PackedEntries,
  type ParsedSitemap,
  type SitemapInput,
} from './messages.ts';
import { getAvailableThread, startThreadFor, type ParserThread } from './thread-client.ts';

const SMALL_DOCUMENT_BYTES = 32 * 1024;
/** A document moves to the thread only between these lengths: its start is parsed there again. */
const MOVE_AT_LENGTH = { min: 128 * 1024, max: 2 * 1024 * 1024 };
/** Keeps the parser thread busy while the main thread processes entries. */
const MAX_CHUNKS_IN_FLIGHT = 8;

let lastId = 0;

/**
 * Parses a body chunk by chunk, in the parser thread if it is large. The last result has `end`.
 * `expectedDocumentCount` is the number of similar documents that remain, including this one. If it
 * is 0, the parser thread is not used.
 */
export async function* parseSitemap(
  body: BodyText,
  options: SitemapParserOptions,
  expectedDocumentCount: number,
): AsyncGenerator<ParsedSitemap, void> {
  const id = ++lastId;
  const parser = new SitemapParser(options);
  const history: string[] = [];
  const inFlight: (ParsedSitemap | Promise<ParsedSitemap>)[] = [];
  let thread: ParserThread | undefined;
  let length = 0;
  let canMove = expectedDocumentCount > 0;

  function parse(input: SitemapInput): ParsedSitemap | Promise<ParsedSitemap> {
    if (!thread) return parseSitemapInput(parser, input);
    const parsed = thread
      .request<ParsedSitemap<PackedEntries>>({ type: 'parse', id, input })
      .then((packed) => ({ ...packed, pages: unpackEntries(packed.pages) }));
    // The caller may stop iterating before it awaits this result.
    parsed.catch(() => {});
    return parsed;
  }

  try {
    for await (const text of body) {
      // A small document never queues behind the large ones of other maps.
      while (body.bytes > SMALL_DOCUMENT_BYTES && shouldYield(options.yieldGroup))
        await yieldToEventLoop(options.yieldGroup);
      // Even a document that is too long to move starts the thread, for those that follow.
      if (!thread && expectedDocumentCount > 1) startThreadFor(length * expectedDocumentCount);
      if (canMove && length >= MOVE_AT_LENGTH.min) {
        thread = getAvailableThread();
        const { base, ...rest } = options;
        thread?.send({ type: 'open', id, options: rest, base: base.href, history });
      }
      length += text.length;
      canMove &&= !thread && length < MOVE_AT_LENGTH.max;
      if (canMove) history.push(text);
      else history.length = 0;

      inFlight.push(parse(text));
      if (thread && inFlight.length < MAX_CHUNKS_IN_FLIGHT) continue;
      const parsed = await inFlight.shift()!;
      yield parsed;
      if (!parsed.needsInput) break;
    }
    inFlight.push(parse({ isInputComplete: !body.error }));
    for (const parsed of inFlight) yield await parsed;
  } finally {
    thread?.send({ type: 'close', id });
  }
}
