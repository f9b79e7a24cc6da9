import { MapmillError } from '@mapmill/contracts';
import { diffMaps } from '@mapmill/results';
import * as z from 'zod';
import {
  buildSizeLimitedResult,
  getNextOffset,
  nextOffsetSchema,
  pagingFields,
  truncateText,
  truncateUrl,
} from '../tool-result.ts';
import { defineTool, mapIdSchema, STORED_MAP_TOOL_ANNOTATIONS } from './tool.ts';

const kindSchema = z.enum(['added', 'removed', 'changed', 'unconfirmed']);

const diffResultSchema = z.object({
  map_id: z.string(),
  against: z.string(),
  complete: z.boolean().describe('False if the lists may lack changes, as `warning` says.'),
  warning: z.string().optional(),
  counts: z.record(kindSchema, z.int()),
  added: z.array(z.string()),
  removed: z.array(z.string()),
  changed: z.array(z.string()),
  unconfirmed: z
    .array(z.string())
    .describe('Absent from the current map, but not confirmed as removed.'),
  next_offset: nextOffsetSchema,
});

export const diffMapsTool = defineTool({
  name: 'diff_maps',
  title: 'Compare two maps',
  description:
    'Lists the URLs that were added, removed or changed between two maps. Call `map_site` for each ' +
    'first. `offset` and `limit` apply to each list.',
  inputSchema: z.strictObject({
    map_id: mapIdSchema.describe('The `map_id` of the current map.'),
    against: mapIdSchema
      .optional()
      .describe('The previous map. Defaults to the latest one with the same URL and options.'),
    kind: kindSchema.optional().describe('List only this kind.'),
    ...pagingFields,
  }),
  outputSchema: diffResultSchema,
  annotations: STORED_MAP_TOOL_ANNOTATIONS,
  async run(input, { backend }) {
    const { map_id, kind, offset } = input;
    const against = input.against ?? (await backend.findPreviousId(map_id));
    if (!against) {
      throw new MapmillError(
        'RUN_NOT_FOUND',
        'No previous map has the same URL and options. Pass a map id as `against`.',
      );
    }
    const diff = await backend.inMemory(async () =>
      diffMaps(await backend.read(against), await backend.read(map_id)),
    );
    const listed = kind ? [kind] : kindSchema.options;
    const maxListLength = Math.max(...listed.map((name) => diff[name].length));
    const mapKinds = <Value>(getValue: (name: z.infer<typeof kindSchema>) => Value) => ({
      added: getValue('added'),
      removed: getValue('removed'),
      changed: getValue('changed'),
      unconfirmed: getValue('unconfirmed'),
    });

    return buildSizeLimitedResult(input, (count): z.infer<typeof diffResultSchema> => ({
      map_id,
      against,
      complete: diff.complete,
      warning: truncateText(diff.warning, 800),
      counts: mapKinds((name) => diff[name].length),
      ...mapKinds((name) =>
        listed.includes(name)
          ? diff[name].slice(offset, offset + count).map(({ url }) => truncateUrl(url))
          : [],
      ),
      next_offset: getNextOffset(offset + count, maxListLength),
    }));
  },
});
