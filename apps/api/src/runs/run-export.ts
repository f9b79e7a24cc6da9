import {
  exportQuerySchema,
  createValidationError,
  mapResultSchema,
  type ExportFormat,
} from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import { LINE_FORMATS, SITEMAP_LIMITS, generateSitemapXml } from '@mapmill/results';
import type { Database } from '@mapmill/store';
import type { Response } from 'express';
import { defineRoute, type Route } from '../http/route.ts';
import type { Services } from '../services.ts';
import { READ_ROUTE, readCompletedRun, type CompletedRun } from './read-run.ts';
import { iterateLinkBatches, readLinksAsNdjson, buildFullResult } from './run-links.ts';

export const MEDIA_TYPES = {
  ndjson: 'application/x-ndjson',
  csv: 'text/csv',
  txt: 'text/plain',
  sitemap: 'application/xml',
};

export const EXPORT_HEADERS = {
  total: 'X-Total-Count',
  truncated: 'X-Truncated',
  complete: 'X-Complete',
} as const;

export function createRunExportRoute(services: Services): Route {
  const { db, downloads } = services;
  return defineRoute({
    ...READ_ROUTE,
    operation: 'exportRun',
    path: '/api/v1/runs/{id}/export',
    summary: "Download a completed run's links",
    query: exportQuerySchema,
    responses: { 200: mapResultSchema },
    otherMediaTypes: Object.values(MEDIA_TYPES),
    errors: ['RUN_NOT_FOUND', 'INVALID_RUN_STATE'],
    async handle(context) {
      const { format, wait = 0 } = context.query;
      const stored = await readCompletedRun(services, context, context.id, wait * 1000);
      const { id, url, result_data: result } = stored.run;
      if (format === 'sitemap' && result.total > SITEMAP_LIMITS.entries) {
        const message = `one sitemap may contain at most ${formatCount(SITEMAP_LIMITS.entries, 'URL')}. \`mapmill map --format sitemap\` writes several`;
        throw createValidationError([{ field: 'format', message }]);
      }

      const extension = format === 'sitemap' ? 'xml' : format;
      setExportHeaders(
        context.response,
        `${new URL(url).hostname}-${id.slice(0, 8)}.${extension}`,
        result,
      );
      if (format === 'json')
        return downloads.sendJson(context, await buildFullResult(services, context, stored));
      return downloads.send(context, MEDIA_TYPES[format], generateExportChunks(db, stored, format));
    },
  });
}

/**
 * Sets the file name, and reports completeness in headers because line formats have no field for
 * it.
 */
export function setExportHeaders(
  response: Response,
  fileName: string,
  { total, truncated, complete }: { total: number; truncated: boolean; complete: boolean },
): void {
  response
    .attachment(fileName)
    .set(EXPORT_HEADERS.total, String(total))
    .set(EXPORT_HEADERS.truncated, String(truncated))
    .set(EXPORT_HEADERS.complete, String(complete));
}

async function* generateExportChunks(
  db: Database,
  stored: CompletedRun,
  format: Exclude<ExportFormat, 'json'>,
): AsyncGenerator<Buffer | string> {
  if (format === 'ndjson') {
    yield* readLinksAsNdjson(db, stored);
  } else if (format === 'sitemap') {
    yield* generateSitemapXml(iterateLinkBatches(db, stored));
  } else {
    const { header, lines } = LINE_FORMATS[format];
    yield header;
    for await (const links of iterateLinkBatches(db, stored)) yield lines(links);
  }
}
