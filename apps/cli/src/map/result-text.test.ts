import { MapmillError } from '@mapmill/contracts';
import { expect, test } from 'vitest';
import { generateResultText } from './result-text.ts';

const link = { url: 'https://example.com/a', source: 'sitemap' };

test('closes the JSON document with success: false when the map fails', async () => {
  const failure = new MapmillError('PROXY_UNAVAILABLE', 'The proxy went away.');
  async function* batches() {
    yield [link, link];
    yield [link];
    throw failure;
  }

  let text = '';
  const consumeOutput = async () => {
    for await (const chunk of generateResultText({ batches }, 'json')) text += chunk;
  };
  await expect(consumeOutput()).rejects.toBe(failure);
  expect(JSON.parse(text)).toEqual({
    urls: [link, link, link],
    success: false,
    code: 'PROXY_UNAVAILABLE',
    message: 'The proxy went away.',
    total: 3,
    complete: false,
    truncated: true,
    truncated_by: 'error',
  });
});

test.each(['json', 'csv'])(
  'reads a batch only when the next %s chunk is requested',
  async (format) => {
    let taken = 0;
    async function* batches() {
      for (;;) {
        taken += 1;
        yield [link];
      }
    }
    const chunks = generateResultText({ batches }, format);
    await chunks.next();
    await chunks.next();
    expect(taken).toBe(2);
  },
);
