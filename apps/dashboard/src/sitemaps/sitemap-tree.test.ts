import { expect, test } from 'vitest';
import { buildSitemapTree } from './sitemap-tree.ts';

test('includes every sitemap once when indexes form a cycle', () => {
  const details = [
    { url: 'a', parent: 'b' },
    { url: 'b', parent: 'a' },
    { url: 'c', parent: 'b' },
    { url: 'd', parent: 'robots.txt' },
    { url: 'b', parent: 'd' },
  ];
  const formatTree = (nodes) =>
    nodes.map(({ detail, children }) => `${detail.url}(${formatTree(children)})`).join('');
  expect(formatTree(buildSitemapTree(details))).toBe('a(b(c()))d()');
});
