import {
  changesPageSchema,
  changesQuerySchema,
  MAX_CHANGES_PAGE,
  type ChangesPage,
  type ChangesQuery,
  type MonitorChange,
} from '@mapmill/contracts';
import { formatCsvRows } from '@mapmill/results';
import { readChanges } from '@mapmill/store';
import { defineRoute, type Route } from '../http/route.ts';
import { MEDIA_TYPES } from '../runs/run-export.ts';
import type { Services } from '../services.ts';
import { withMonitor } from './with-monitor.ts';

/** Consumers read columns by index, so new columns must be appended. */
const CSV_COLUMNS = [
  'at',
  'site',
  'kind',
  'url',
  'reason',
  'moved_to',
] as const satisfies (keyof MonitorChange)[];

export function createChangesRoute({ db, downloads }: Services): Route {
  return defineRoute({
    operation: 'listChanges',
    method: 'get',
    path: '/api/v1/monitors/{id}/changes',
    access: 'runs:read',
    tag: 'Monitors',
    summary: "Read or download a monitor's feed of changes",
    query: changesQuerySchema,
    responses: { 200: changesPageSchema },
    otherMediaTypes: [MEDIA_TYPES.csv],
    errors: ['MONITOR_NOT_FOUND', 'CURSOR_EXPIRED'],
    async handle(context) {
      const { query } = context;
      const readPage = (paging: ChangesQuery): Promise<ChangesPage> =>
        withMonitor(context, (...monitor) => readChanges(db, ...monitor, { ...query, ...paging }));
      if (query.format === 'json') return readPage({});

      async function* generateCsvChunks(): AsyncGenerator<string> {
        let page = await readPage({ limit: query.limit ?? MAX_CHANGES_PAGE });
        // Set after the first read, so that an error response is not an attachment.
        context.response.attachment(`monitor-${context.id.slice(0, 8)}-changes.csv`);
        yield `${CSV_COLUMNS.join(',')}\n${formatChangeRows(page)}`;
        while (page.has_more && query.limit === undefined) {
          page = await readPage({ after: page.next, limit: MAX_CHANGES_PAGE });
          yield formatChangeRows(page);
        }
      }
      return downloads.send(context, MEDIA_TYPES.csv, generateCsvChunks());
    },
  });
}

function formatChangeRows({ changes }: ChangesPage): string {
  return formatCsvRows(changes.map((change) => CSV_COLUMNS.map((column) => change[column])));
}
