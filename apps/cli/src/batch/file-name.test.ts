import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { getSiteFileName } from './file-name.ts';

test('uses the host as the file name of a site without a path', () => {
  expect(getSiteFileName('shop.example.com')).toBe('shop.example.com.json');
});

test('returns distinct names for similar keys, ignoring letter case', () => {
  const long = `a.example/${'x'.repeat(300)}`;
  const keys = [
    'a.example/b',
    'a.example/B',
    'a.example-b',
    'a.example:b',
    'a.example/b?',
    long,
    `${long}y`,
  ];
  expect(new Set(keys.map((key) => getSiteFileName(key).toLowerCase())).size).toBe(keys.length);
});

test('returns a short, portable file name for any key', async () => {
  const awkward = fc.constantFrom(
    '..',
    '../../x',
    'con',
    'aux.de',
    'nul.example/x',
    '[::1]:80',
    '-rf',
  );
  const property = fc.property(
    fc.oneof(awkward, fc.string({ unit: 'binary', maxLength: 400 })),
    (key) => {
      expect(getSiteFileName(key)).toMatch(/^\w[\w.-]{0,110}\.json$/);
      expect(getSiteFileName(key)).not.toMatch(/^(?:con|aux|nul)\./);
    },
  );
  await fc.assert(property, { seed: 1 });
});
