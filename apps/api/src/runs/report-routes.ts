import {
  auditQuerySchema,
  auditSchema,
  diffQuerySchema,
  MapmillError,
  MAX_DIFF_LINKS,
  runDiffSchema,
  type Audit,
  type AuditFormat,
} from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import { auditMap, diffMaps, generateAuditCsv, generateAuditJunit } from '@mapmill/results';
import { findPreviousRunId, hasLargeDetails } from '@mapmill/store';
import { JSON_TYPE } from '../http/downloads.ts';
import { serializeJsonChunks, StreamedArray, type Chunks } from '../http/json-stream.ts';
import { defineRoute, type RequestContext, type Route } from '../http/route.ts';
import type { Services } from '../services.ts';
import { READ_ROUTE, readCompletedRun, type CompletedRun } from './read-run.ts';
import { setExportHeaders } from './run-export.ts';
import { readMap } from './run-links.ts';

/** Reports on runs with at most this many links are cheap, and skip the concurrency limit. */
const SMALL_RUN_LINKS = 2000;

const AUDIT_FILE_TYPES = {
  json: { mediaType: JSON_TYPE, extension: 'json' },
  csv: { mediaType: 'text/csv', extension: 'csv' },
  junit: { mediaType: 'application/xml', extension: 'xml' },
} satisfies Record<AuditFormat, object>;

/** The routes that load all of a run's links into memory. */
export function createReportRoutes(services: Services): Route[] {
  const { db, downloads } = services;

  async function sendReport(
    context: RequestContext,
    runs: CompletedRun[],
    mediaType: string,
    report: () => Promise<Chunks>,
  ): Promise<void> {
    runs.forEach(checkDiffSize);
    const chunks = await (runs.every(isSmall) ? report() : downloads.prepare(context, report));
    return downloads.send(context, mediaType, chunks);
  }

  return [
    defineRoute({
      ...READ_ROUTE,
      operation: 'diffRun',
      path: '/api/v1/runs/{id}/diff',
      summary: 'List the links added, removed and changed since a previous run',
      query: diffQuerySchema,
      responses: { 200: runDiffSchema },
      errors: ['RUN_NOT_FOUND', 'INVALID_RUN_STATE', 'DIFF_TOO_LARGE'],
      async handle(context) {
        const current = await readCompletedRun(services, context, context.id);
        const against = context.query.against ?? (await findPreviousRunId(db, current));
        if (!against) {
          throw new MapmillError(
            'RUN_NOT_FOUND',
            'No previous completed run has the same URL and options. Specify a run with `against`.',
          );
        }
        const previous = await readCompletedRun(services, context, against);

        await sendReport(context, [previous, current], JSON_TYPE, async () => {
          const diff = await diffMaps(
            await readMap(db, previous, context.getAbortSignal()),
            await readMap(db, current, context.getAbortSignal()),
          );
          return serializeJsonChunks({
            ...diff,
            added: StreamedArray.from(diff.added),
            removed: StreamedArray.from(diff.removed),
            changed: StreamedArray.from(diff.changed),
            unconfirmed: StreamedArray.from(diff.unconfirmed),
            against: previous.run.id,
          });
        });
      },
    }),
    defineRoute({
      ...READ_ROUTE,
      operation: 'auditRun',
      path: '/api/v1/runs/{id}/audit',
      summary: "List the findings about a completed run's sitemaps and links",
      query: auditQuerySchema,
      responses: { 200: auditSchema },
      otherMediaTypes: [AUDIT_FILE_TYPES.csv.mediaType, AUDIT_FILE_TYPES.junit.mediaType],
      errors: ['RUN_NOT_FOUND', 'INVALID_RUN_STATE', 'DIFF_TOO_LARGE'],
      async handle(context) {
        const stored = await readCompletedRun(services, context, context.id);
        const { format, kind } = context.query;
        const { mediaType, extension } = AUDIT_FILE_TYPES[format];
        await sendReport(context, [stored], mediaType, async () => {
          const audit = await auditMap(await readMap(db, stored, context.getAbortSignal()));
          if (kind && format !== 'junit')
            audit.findings = audit.findings.filter((finding) => finding.kind === kind);
          if (format !== 'json') {
            const name = `${new URL(audit.url).hostname}-${kind ?? 'audit'}-${context.id.slice(0, 8)}`;
            const total = audit.findings.reduce((sum, { urls }) => sum + urls.length, 0);
            setExportHeaders(context.response, `${name}.${extension}`, { ...audit, total });
          }
          return serializeAudit(audit, format);
        });
      },
    }),
  ];
}

function serializeAudit(audit: Audit, format: AuditFormat): Chunks {
  if (format === 'csv') return generateAuditCsv(audit);
  if (format === 'junit') return generateAuditJunit(audit);
  const findings = audit.findings.map((finding) => {
    return { ...finding, urls: StreamedArray.from(finding.urls) };
  });
  return serializeJsonChunks({ ...audit, findings });
}

function isSmall(stored: CompletedRun): boolean {
  return stored.run.result_data.total <= SMALL_RUN_LINKS && !hasLargeDetails(stored);
}

export function checkDiffSize({ run }: CompletedRun): void {
  if (run.result_data.total <= MAX_DIFF_LINKS) return;
  throw new MapmillError(
    'DIFF_TOO_LARGE',
    `Run ${run.id} has ${formatCount(run.result_data.total, 'link')}, and the server compares or audits ` +
      `at most ${formatCount(MAX_DIFF_LINKS, 'link')} per run. Use \`mapmill diff\` on exports, or \`mapmill audit\`.`,
  );
}
