import {
  bulkRequestSchema,
  bulkResultSchema,
  listRunsQuerySchema,
  runFilterSchema,
  runIdListSchema,
  runListSchema,
} from '@mapmill/contracts';
import { cancelRuns, deleteRuns, listRunIds, listRuns } from '@mapmill/store';
import { redactWebhook } from '../account/redact-webhook.ts';
import { defineRoute, type Route } from '../http/route.ts';
import type { Services } from '../services.ts';
import { withBulkgridFields } from './bulkgrid.ts';
import { READ_ROUTE } from './read-run.ts';

const BULK = {
  method: 'post',
  tag: 'Runs',
  body: bulkRequestSchema,
  responses: { 200: bulkResultSchema },
} satisfies Partial<Route>;

/**
 * The listing and bulk routes. They must be mounted before `/runs/{id}`, which matches their paths.
 */
export function createRunListRoutes({ db, dispatch }: Services): Route[] {
  return [
    defineRoute({
      ...READ_ROUTE,
      operation: 'listRuns',
      path: '/api/v1/runs',
      summary: 'List runs, newest first',
      query: listRunsQuerySchema,
      responses: { 200: runListSchema },
      async handle({ caller, query }) {
        const list = await listRuns(db, caller.workspaceId, query);
        return {
          ...list,
          runs: list.runs.map((run) => withBulkgridFields(redactWebhook(run, caller))),
        };
      },
    }),
    defineRoute({
      ...READ_ROUTE,
      operation: 'listRunIds',
      path: '/api/v1/runs/ids',
      summary: 'List the ids of matching runs, for bulk cancellation or deletion',
      query: runFilterSchema,
      responses: { 200: runIdListSchema },
      handle: ({ caller, query }) => listRunIds(db, caller.workspaceId, query),
    }),
    defineRoute({
      ...BULK,
      operation: 'cancelRuns',
      path: '/api/v1/runs/cancel',
      access: 'runs:cancel',
      summary: 'Cancel and refund the specified runs that are active',
      async handle({ caller, body }) {
        const count = await cancelRuns(db, caller.workspaceId, body.ids);
        dispatch(caller.workspaceId);
        return { success: true, count };
      },
    }),
    defineRoute({
      ...BULK,
      operation: 'deleteRuns',
      path: '/api/v1/runs/delete',
      access: 'runs:delete',
      summary: 'Delete the specified runs that have ended',
      async handle({ caller, body }) {
        return { success: true, count: await deleteRuns(db, caller.workspaceId, body.ids) };
      },
    }),
  ];
}
