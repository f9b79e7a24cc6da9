import { expect, test } from 'vitest';
import { getLinksTool } from './get-links.ts';
import { mapSiteTool } from './map-site.ts';

const SITE = 'https://a.example';

test('applies search before the limit if the site exceeds the maximum map size', async () => {
  const buildMap = ({ search }) => ({
    id: search ?? 'full',
    url: `${SITE}/`,
    total: 1,
    complete: Boolean(search),
    truncated_by: search ? null : 'limit',
    selection: search ? { search } : {},
    warnings: [],
    diagnostics: [],
    batches: [[{ url: `${SITE}/${search ?? 'first'}`, source: 'sitemap' }]],
  });
  const context = {
    map: async (_url, options) => buildMap(options),
    backend: { inMemory: (work) => work(), read: async (search) => buildMap({ search }) },
  };
  const callTool = async (tool, input) =>
    (await tool.run(tool.inputSchema.parse(input), context)).structuredContent;

  const map = await callTool(mapSiteTool, { url: SITE, search: 'pricing' });
  expect(map).toMatchObject({ complete: true, links: [{ url: `${SITE}/pricing` }] });
  expect(await callTool(getLinksTool, { map_id: map.map_id, search: 'careers' })).toMatchObject({
    total: 0,
    complete: false,
    advice: expect.stringContaining('`map_site`'),
  });
});
