import { expect, test } from 'vitest';
import { filterLinks } from './search.ts';
import { forEachInSlices } from './time-slicing.ts';

const MAPPED_AT = Date.parse('2026-08-10T00:00:00Z');
const LINKS = [
  { url: 'https://example.com/docs/API', lastmod: '2026-08-09' },
  { url: 'https://example.com/docs-old/api' },
  { url: 'https://example.com/caf%C3%A9', title: 'Our (new) menu' },
];

async function findMatchIndexes(filter) {
  const matches = await filterLinks(LINKS, { text: '', ...filter }, MAPPED_AT);
  return matches.map((link) => LINKS.indexOf(link));
}

test('requires every word to occur in the URL, the decoded URL or the title', async () => {
  expect(await findMatchIndexes({ text: ' api  DOCS ' })).toEqual([0, 1]);
  expect(await findMatchIndexes({ text: 'CAFÉ menu' })).toEqual([2]);
  expect(await findMatchIndexes({ text: '%c3' })).toEqual([2]);
});

test.each(['http://www.example.com/café/', 'WWW.example.com/caf%c3%a9', 'example.com/café'])(
  'matches the pasted URL variant %s',
  async (text) => expect(await findMatchIndexes({ text })).toEqual([2]),
);

test("joins a finding's URLs with the run's links, and keeps URLs that are not in the run", async () => {
  const urls = [{ url: LINKS[2].url, detail: 'Dead' }, { url: 'https://example.com/sitemap.xml' }];
  expect(await filterLinks(LINKS, { text: '', finding: { urls } }, MAPPED_AT)).toEqual([
    { ...LINKS[2], detail: 'Dead' },
    urls[1],
  ]);
});

test('treats the filter text as a literal, not a regular expression', async () => {
  expect(await findMatchIndexes({ text: '(new' })).toEqual([2]);
  expect(await findMatchIndexes({ text: '.*' })).toEqual([]);
});

test('applies the section and age filters', async () => {
  expect(await findMatchIndexes({ section: 'example.com/docs' })).toEqual([0]);
  expect(await findMatchIndexes({ text: 'api', age: 'undated' })).toEqual([1]);
});

test('forEachInSlices yields to the event loop and rejects when its signal aborts', async () => {
  const controller = new AbortController();
  setTimeout(() => controller.abort());
  const endless = Array.from({ length: 1 });
  await expect(forEachInSlices(endless, () => endless.push(0), controller.signal)).rejects.toThrow(
    /abort/i,
  );
});
