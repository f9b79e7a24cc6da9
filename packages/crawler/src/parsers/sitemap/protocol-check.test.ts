import { expect, test } from 'vitest';
import { A, parseText, renderUrl, renderUrlset } from './test-documents.ts';

test('counts protocol violations with checksProtocol', async () => {
  const valid =
    renderUrl(
      `${A}?b=1&amp;c=%C3%A9`,
      '<lastmod>2024-02-29T10:00+02:00</lastmod><priority>1.0</priority>',
    ) +
    renderUrl(`<![CDATA[${A}?b&c]]>`, '<lastmod>2026-08</lastmod><changefreq>never</changefreq>');
  const invalid =
    renderUrl('/a', '<lastmod>2026-08-01T10:00:00</lastmod><priority>1.5</priority>') +
    renderUrl(`${A}?b&c`, '<lastmod>2026-02-30</lastmod><changefreq>Often</changefreq>') +
    renderUrl(`${A} b&c`, '<priority>0,5</priority>');
  const countViolations = async (text, checksProtocol) => {
    const { violations } = await parseText(text, { checksProtocol });
    return Object.fromEntries([...violations].map(([kind, { count }]) => [kind, count]));
  };
  const clean = renderUrlset(valid).replace('"x"', '"http://www.sitemaps.org/schemas/sitemap/0.9"');
  expect(await countViolations(clean, true)).toEqual({});
  expect(await countViolations(renderUrlset(invalid), false)).toEqual({});
  expect(await countViolations(renderUrlset(valid + invalid), true)).toEqual({
    no_namespace: 1,
    relative_url: 1,
    unescaped_url: 2,
    bad_lastmod: 2,
    bad_priority: 2,
    bad_changefreq: 1,
  });
});
