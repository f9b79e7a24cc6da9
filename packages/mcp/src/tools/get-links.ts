import { mapOptionFields } from '@mapmill/contracts';
import * as z from 'zod';
import { pagingFields } from '../tool-result.ts';
import { buildLinksResult, linksResultSchema } from './links-result.ts';
import { defineTool, mapIdSchema, STORED_MAP_TOOL_ANNOTATIONS } from './tool.ts';

export const getLinksTool = defineTool({
  name: 'get_links',
  title: "Read a map's links",
  description:
    'Pages through, filters or searches the URLs of a stored map, without fetching the site again.',
  inputSchema: z.strictObject({
    map_id: mapIdSchema,
    search: mapOptionFields.search,
    section: z.string().max(1000).optional().describe('Keep one of `sections`, such as /docs/.'),
    includePaths: mapOptionFields.includePaths,
    excludePaths: mapOptionFields.excludePaths,
    sort: z
      .enum(['best', 'newest'])
      .default('best')
      .describe('`best`: by `search`, or else the top pages first. `newest`: by `lastmod`.'),
    ...pagingFields,
  }),
  outputSchema: linksResultSchema,
  annotations: STORED_MAP_TOOL_ANNOTATIONS,
  run: (input, { backend }) =>
    backend.inMemory(async () => buildLinksResult(await backend.read(input.map_id), input)),
});
