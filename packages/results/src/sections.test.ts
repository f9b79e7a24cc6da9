import { expect, test } from 'vitest';
import { isInSection, listSections } from './sections.ts';

const LINKS = [
  'https://example.com/',
  'https://example.com/about/',
  'https://example.com/blog/a?next=/x/y',
  'https://example.com/docs',
  'http://www.example.com/docs/start',
  'https://example.com/docs/api/keys/',
  'https://example.com/docsify',
  'https://shop.example.com/',
].map((url) => ({ url }));

test('top-level sections are hosts, with www merged into the bare host', async () => {
  expect(await listSections(LINKS)).toEqual([
    { path: 'example.com', name: 'example.com', count: 7, hasSubsections: true },
    { path: 'shop.example.com', name: 'shop.example.com', count: 1, hasSubsections: false },
  ]);
});

test('a path prefix with child pages is a section whose count matches isInSection', async () => {
  const sections = await listSections(LINKS, 'example.com');
  expect(sections.map(({ name, count, hasSubsections }) => [name, count, hasSubsections])).toEqual([
    ['docs', 3, true],
    ['blog', 1, false],
  ]);
  for (const { path, count } of sections) {
    expect(LINKS.filter(({ url }) => isInSection(url, path))).toHaveLength(count);
  }
});
