import type { SitemapDetail } from '@mapmill/contracts';

export interface SitemapNode {
  detail: SitemapDetail;
  children: SitemapNode[];
}

/**
 * Nests each sitemap under its parent index, in result order. A sitemap whose parent does not
 * precede it becomes a root, which breaks cycles.
 */
export function buildSitemapTree(details: readonly SitemapDetail[]): SitemapNode[] {
  const nodes = new Map<string, SitemapNode>();
  const roots: SitemapNode[] = [];
  for (const detail of details) {
    if (nodes.has(detail.url)) continue;
    const node = { detail, children: [] };
    const parent = detail.parent === null ? undefined : nodes.get(detail.parent);
    (parent?.children ?? roots).push(node);
    nodes.set(detail.url, node);
  }
  return roots;
}
