import {
  batchExportQuerySchema,
  isCrawl,
  type Batch,
  type BatchExportFormat,
  type Link,
} from '@mapmill/contracts';
import { LINE_FORMATS, createSiteTable, type SiteTable } from '@mapmill/results';
import {
  findBatchResults,
  parseLines,
  readLinkLinesOfRuns,
  type Database,
  type SiteLinks,
} from '@mapmill/store';
import { defineRoute, type Route } from '../http/route.ts';
import { MEDIA_TYPES, setExportHeaders } from '../runs/run-export.ts';
import type { Services } from '../services.ts';
import { readBatch } from './read-batch.ts';

const CHUNK_CHARACTERS = 64 * 1024;

export function createBatchExportRoute(services: Services): Route {
  const { db, downloads } = services;
  return defineRoute({
    operation: 'exportBatch',
    method: 'get',
    path: '/api/v1/batches/{id}/export',
    access: 'runs:read',
    tag: 'Batches',
    summary: "Download each site's best result, in input order, with the site of each link",
    query: batchExportQuerySchema,
    responses: { 200: null },
    otherMediaTypes: [MEDIA_TYPES.csv, MEDIA_TYPES.ndjson, MEDIA_TYPES.txt],
    errors: ['BATCH_NOT_FOUND'],
    async handle(context) {
      const { format } = context.query;
      const { id, name, config, total } = await readBatch(services, context);
      const sites = await findBatchResults(db, id);
      const words = name?.match(/[\p{L}\p{N}]+/gu) ?? ['batch'];
      setExportHeaders(context.response, `${words.join('-')}-${id.slice(0, 8)}.${format}`, {
        total: sites.reduce((sum, site) => sum + site.total, 0),
        truncated: sites.some(({ outcome }) => outcome === 'truncated'),
        complete: sites.filter(({ outcome }) => outcome === 'ok').length === total,
      });
      await downloads.send(
        context,
        MEDIA_TYPES[format],
        generateExportChunks(db, sites, createExportTable(format, config)),
      );
    },
  });
}

function createExportTable(format: BatchExportFormat, config: Batch['config']): SiteTable {
  // A config of version 0.1.0 has no `followLinks`.
  if (format === 'csv')
    return createSiteTable(config?.followLinks !== undefined && isCrawl(config));
  const { header, lines } = LINE_FORMATS[format];
  return { header, lines: (site, links) => lines(links.map((link) => ({ site, ...link }))) };
}

async function* generateExportChunks(
  db: Database,
  sites: SiteLinks[],
  { header, lines }: SiteTable,
): AsyncGenerator<string> {
  let chunk = header;
  for await (const [{ site }, stored] of readLinkLinesOfRuns(db, sites)) {
    chunk += lines(site, parseLines<Link>(stored));
    if (chunk.length < CHUNK_CHARACTERS) continue;
    yield chunk;
    chunk = '';
  }
  yield chunk;
}
