import {
  getRunQuerySchema,
  createValidationError,
  isFinal,
  tryParseSeedWithCredentials,
  retryRunSchema,
  runSchema,
  successSchema,
  type Run,
} from '@mapmill/contracts';
import { cancelRun, deleteRuns, stopRun } from '@mapmill/store';
import { createNotFoundError, requireUuid } from '../http/not-found.ts';
import { defineRoute, type RequestContext, type Route } from '../http/route.ts';
import type { Services } from '../services.ts';
import { admitRetries, readAdmittedRun, CREATE_ROUTE } from './admit.ts';
import { NO_CRAWL_RESULTS } from './bulkgrid.ts';
import { READ_ROUTE, readRun, waitForRun, createRunStateError } from './read-run.ts';
import { getResumeChanges } from './resume-changes.ts';
import { sendRun } from './send-run.ts';

const STOP_WAIT_MS = 5000;

export function createRunRoutes(services: Services): Route[] {
  const { db } = services;

  async function requireEnded(context: RequestContext, action: string): Promise<Run> {
    const { run } = await readRun(services, context, context.id);
    if (!isFinal(run.status))
      throw createRunStateError(run, `must end or be cancelled before ${action}`);
    return run;
  }

  return [
    defineRoute({
      ...READ_ROUTE,
      operation: 'getRun',
      path: '/api/v1/runs/{id}',
      summary: 'Get a run and its result',
      query: getRunQuerySchema,
      responses: { 200: runSchema },
      errors: ['RUN_NOT_FOUND'],
      async handle(context) {
        const { wait = 0, links, details, includeResults } = context.query;
        const stored = await waitForRun(services, context, context.id, wait * 1000);
        const withoutLinks = details === 'true' ? 'details' : 'summary';
        await sendRun(services, context, stored, {
          result: links === 'false' ? withoutLinks : 'full',
          extraFields: {
            ...NO_CRAWL_RESULTS,
            crawl_results: includeResults === 'true' ? [] : undefined,
          },
        });
      },
    }),
    defineRoute({
      operation: 'cancelRun',
      method: 'post',
      path: '/api/v1/runs/{id}/cancel',
      access: 'runs:cancel',
      tag: 'Runs',
      summary: 'Cancel a run, and refund it',
      responses: { 200: successSchema },
      errors: ['RUN_NOT_FOUND', 'INVALID_RUN_STATE'],
      async handle(context) {
        const { workspaceId } = context.caller;
        await cancelRun(db, workspaceId, requireUuid('run', context.id));
        const { run } = await readRun(services, context, context.id);
        if (run.status !== 'cancelled')
          throw createRunStateError(run, 'can no longer be cancelled');
        services.dispatch(workspaceId);
        return { success: true };
      },
    }),
    defineRoute({
      operation: 'stopRun',
      method: 'post',
      path: '/api/v1/runs/{id}/stop',
      access: 'runs:cancel',
      tag: 'Runs',
      summary: 'End a run early, and keep the links that it has found',
      responses: { 200: runSchema },
      errors: ['RUN_NOT_FOUND', 'INVALID_RUN_STATE'],
      async handle(context) {
        const { workspaceId, scopes } = context.caller;
        await stopRun(db, (await readRun(services, context, context.id)).run);
        services.dispatch(workspaceId);
        const stored = await waitForRun(services, context, context.id, STOP_WAIT_MS);
        if (!stored.run.stop_requested) {
          throw createRunStateError(stored.run, 'can no longer be stopped');
        }
        const run = scopes.includes('runs:read')
          ? stored.run
          : { ...stored.run, result_data: null };
        await sendRun(services, context, { ...stored, run }, { result: 'summary' });
      },
    }),
    defineRoute({
      ...CREATE_ROUTE,
      operation: 'retryRun',
      path: '/api/v1/runs/{id}/retry',
      access: 'runs:retry',
      tag: 'Runs',
      summary:
        'Start a new run with the same URL, options and webhook. With `resume`, continue a truncated crawl',
      body: retryRunSchema.optional(),
      responses: { 201: runSchema },
      errors: [...CREATE_ROUTE.errors, 'RUN_NOT_FOUND', 'INVALID_RUN_STATE'],
      async handle(context) {
        const { config = {}, resume, urls = [] } = context.body ?? {};
        const run = await requireEnded(context, 'it is retried');
        if (!urls.every((url) => matchesRunUrl(run, url))) {
          throw createValidationError([
            { field: 'urls', message: "must contain only the run's own URL" },
          ]);
        }
        const target = { runId: context.id, ...(resume && { resume }) };
        const changes = resume ? getResumeChanges(run, config, services.settings) : config;
        const admitted = await admitRetries(services, context, target, changes);
        if (admitted.runIds.length === 0) throw createNotFoundError('run', context.id);
        const stored = await readAdmittedRun(services, context, admitted);
        context.response.status(201);
        await sendRun(services, context, stored);
      },
    }),
    defineRoute({
      operation: 'deleteRun',
      method: 'delete',
      path: '/api/v1/runs/{id}',
      access: 'runs:delete',
      tag: 'Runs',
      summary: 'Delete a run and its links',
      responses: { 202: successSchema },
      errors: ['RUN_NOT_FOUND', 'INVALID_RUN_STATE'],
      async handle(context) {
        await requireEnded(context, 'it is deleted');
        const deleted = await deleteRuns(db, context.caller.workspaceId, [context.id]);
        if (deleted === 0) throw createNotFoundError('run', context.id);
        return { success: true };
      },
    }),
  ];
}

function matchesRunUrl(run: Run, input: string): boolean {
  const seed = tryParseSeedWithCredentials(input);
  return 'url' in seed && seed.url.href === run.url;
}
