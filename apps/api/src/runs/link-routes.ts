import {
  linksPageSchema,
  linksQuerySchema,
  resultsPageSchema,
  resultsQuerySchema,
} from '@mapmill/contracts';
import { defineRoute, type Route } from '../http/route.ts';
import type { Services } from '../services.ts';
import { READ_ROUTE, readCompletedRun, readRun } from './read-run.ts';
import { streamLinkArray } from './run-links.ts';

export function createLinkRoutes(services: Services): Route[] {
  const { db, downloads } = services;
  return [
    defineRoute({
      ...READ_ROUTE,
      operation: 'listLinks',
      path: '/api/v1/runs/{id}/links',
      summary: "Get a page of a completed run's links",
      query: linksQuerySchema,
      responses: { 200: linksPageSchema },
      errors: ['RUN_NOT_FOUND', 'INVALID_RUN_STATE'],
      async handle(context) {
        const { offset, limit } = context.query;
        const stored = await readCompletedRun(services, context, context.id);
        const links = streamLinkArray(db, stored, offset, offset + limit);
        const { total } = stored.run.result_data;
        await downloads.sendJson(context, { links, offset, limit, total });
      },
    }),
    defineRoute({
      ...READ_ROUTE,
      operation: 'listResults',
      path: '/api/v1/runs/{id}/results',
      summary: "Get an empty page, for Bulkgrid's clients. A map's result is in `result_data`",
      query: resultsQuerySchema,
      responses: { 200: resultsPageSchema },
      errors: ['RUN_NOT_FOUND'],
      async handle(context) {
        await readRun(services, context, context.id);
        return { results: [], page: context.query.page, limit: context.query.limit, total: 0 };
      },
    }),
  ];
}
