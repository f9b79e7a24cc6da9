import { promisify } from 'node:util';
import { createValidationError, MapmillError } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import express, { type Request, type Response } from 'express';

const MAX_DEPTH = 16;
const MAX_ITEMS = 25_000;

/** Returns a function that reads a request's JSON body, or undefined if it has none. */
export function createJsonBodyReader(maxBytes: number) {
  // Accepts any Content-Type, so that `curl -d` works without a header.
  const readText = promisify(express.text({ type: () => true, limit: maxBytes }));

  return async (request: Request, response: Response): Promise<unknown> => {
    await readText(request, response);
    const text: unknown = request.body;
    if (typeof text !== 'string' || text === '') return undefined;
    checkStructure(text);
    try {
      request.body = JSON.parse(text) as unknown;
    } catch (error) {
      // The parser's own message quotes the body, which may contain a header value.
      const position = / at position \d+/.exec(String(error))?.[0] ?? '';
      throw new MapmillError('INVALID_ATTRIBUTES', `The body is not valid JSON${position}.`);
    }
    return request.body;
  };
}

/** Enforces `MAX_DEPTH` and `MAX_ITEMS` before `JSON.parse`, which could block for seconds. */
function checkStructure(text: string): void {
  let depth = 0;
  let items = 0;
  let topLevelKeyIndex = 0;
  const createError = (message: string): MapmillError => {
    const field = /^"(\w{1,100})"/.exec(text.slice(topLevelKeyIndex, topLevelKeyIndex + 102))?.[1];
    return createValidationError([{ field: field ?? 'body', message }]);
  };

  for (let index = 0; index < text.length; index += 1) {
    switch (text[index]) {
      case '"':
        if (depth === 1) topLevelKeyIndex = index;
        for (index += 1; index < text.length && text[index] !== '"'; index += 1)
          if (text[index] === '\\') index += 1;
        break;
      case '[':
      case '{':
        depth += 1;
        if (depth > MAX_DEPTH) throw createError(`must be nested at most ${MAX_DEPTH} levels deep`);
        break;
      case ']':
      case '}':
        depth -= 1;
        break;
      case ',':
        items += 1;
        if (items >= MAX_ITEMS)
          throw createError(
            `is too long: a body may contain at most ${formatCount(MAX_ITEMS, 'item')}`,
          );
    }
  }
}
