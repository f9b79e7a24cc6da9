import { linkSchema } from '@mapmill/contracts';
import { parse } from 'csv-parse/sync';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatCsvRows, LINE_FORMATS, formatPrintableJson } from './formats.ts';

const TERMINAL_CONTROL = /[^\P{Cc}\n]|[\u202a-\u202e\u2066-\u2069]/u;

const specialCharacterText = fc.string({
  unit: fc.constantFrom(...'a1é =+-@＝",;\\\t\r\n\0\u001b\u007f\u009b\u202e\u2028'.split('')),
});

test('JSON round-trips and contains no terminal control character', async () => {
  await fc.assert(
    fc.property(specialCharacterText, (title) => {
      const link = { url: 'https://example.com/', source: 'page', title };
      for (const json of [formatPrintableJson(link), LINE_FORMATS.ndjson.lines([link])]) {
        expect(JSON.parse(json)).toEqual(link);
        expect(json).not.toMatch(TERMINAL_CONTROL);
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a CSV cell is not split, and contains no formula or terminal control character', async () => {
  await fc.assert(
    fc.property(specialCharacterText, (cell) => {
      const csv = formatCsvRows([['before', cell, 'after']]);
      expect(parse(csv)).toEqual([['before', expect.not.stringMatching(/^\s*[=+@＝-]/), 'after']]);
      expect(csv).not.toMatch(TERMINAL_CONTROL);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('CSV has every link field, with the released columns at their original indexes', () => {
  const link = { url: 'https://example.com/', source: 'page', status_code: 200, noindex: true };
  const csv = LINE_FORMATS.csv.header + LINE_FORMATS.csv.lines([link]);
  const [row] = parse(csv, { columns: true });
  expect(csv).toMatch(/^url,source,title,lastmod,changefreq,priority,/);
  expect(Object.keys(row).sort()).toEqual(Object.keys(linkSchema.shape).sort());
  expect(row).toMatchObject({ status_code: '200', noindex: 'true', canonical: '' });
});

test('the fast path and the escaping path serialize a row identically', async () => {
  const cell = fc.oneof(fc.string({ maxLength: 3 }), fc.integer(), fc.constant(undefined));
  await fc.assert(
    fc.property(cell, cell, (...row) => {
      expect(formatCsvRows([row, ['a,b']])).toBe(`${formatCsvRows([row])}"a,b"\n`);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
