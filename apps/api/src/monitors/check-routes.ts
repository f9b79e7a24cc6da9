import {
  checkListSchema,
  checkSchema,
  monitorLinksSchema,
  pageQuerySchema,
  unconfirmedPagesSchema,
} from '@mapmill/contracts';
import { isExistingPage, type StoredBaselinePart } from '@mapmill/results';
import {
  findMonitoredSites,
  listChecks,
  readBaseline,
  startCheckNow,
  type Database,
} from '@mapmill/store';
import { serializeItems, StreamedArray } from '../http/json-stream.ts';
import { defineRoute, type Route } from '../http/route.ts';
import type { Services } from '../services.ts';
import { withMonitor } from './with-monitor.ts';

/** The routes for a monitor's checks and baseline. */
export function createCheckRoutes({ db, settings, dispatch, downloads }: Services): Route[] {
  const READ_ROUTE = {
    method: 'get',
    access: 'runs:read',
    tag: 'Monitors',
    errors: ['MONITOR_NOT_FOUND'],
  } satisfies Partial<Route>;

  return [
    defineRoute({
      operation: 'createCheck',
      method: 'post',
      path: '/api/v1/monitors/{id}/checks',
      access: 'runs:write',
      tag: 'Monitors',
      summary: 'Start a check now',
      idempotent: true,
      responses: { 201: checkSchema },
      errors: ['MONITOR_NOT_FOUND', 'INVALID_RUN_STATE'],
      async handle(context) {
        const check = await withMonitor(context, (workspaceId, monitorId) =>
          startCheckNow(db, settings, { workspaceId, monitorId }, context.idempotencyKey),
        );
        dispatch(context.caller.workspaceId);
        return check;
      },
    }),
    defineRoute({
      ...READ_ROUTE,
      operation: 'listChecks',
      path: '/api/v1/monitors/{id}/checks',
      summary: "List a monitor's checks, newest first",
      query: pageQuerySchema,
      responses: { 200: checkListSchema },
      handle: (context) =>
        withMonitor(context, (...monitor) => listChecks(db, ...monitor, context.query)),
    }),
    defineRoute({
      ...READ_ROUTE,
      operation: 'getMonitorLinks',
      path: '/api/v1/monitors/{id}/links',
      summary: "Read a monitor's baseline, and the cursor from which the feed continues it",
      responses: { 200: monitorLinksSchema },
      async handle(context) {
        const found = await withMonitor(context, (...monitor) =>
          findMonitoredSites(db, ...monitor),
        );
        const links = new StreamedArray(generateBaselineChunks(db, found.sites));
        await downloads.sendJson(context, { next: found.cursor, links });
      },
    }),
    defineRoute({
      ...READ_ROUTE,
      operation: 'listUnconfirmedPages',
      path: '/api/v1/monitors/{id}/unconfirmed',
      summary: "List the pages in a monitor's baseline that may have been removed",
      responses: { 200: unconfirmedPagesSchema },
      async handle(context) {
        const { sites } = await withMonitor(context, (...monitor) =>
          findMonitoredSites(db, ...monitor),
        );
        const affectedSites = sites.filter((site) => site.unconfirmed > 0);
        const pages = new StreamedArray(generateUnconfirmedChunks(db, affectedSites));
        await downloads.sendJson(context, { pages });
      },
    }),
  ];
}

async function* generateUnconfirmedChunks(
  db: Database,
  sites: readonly { id: string; url: string }[],
) {
  for (const site of sites) {
    for (const { links } of await readBaseline<StoredBaselinePart>(db, site.id)) {
      const pages = links.flatMap(({ url, unconfirmed }) =>
        unconfirmed ? { site: site.url, url, ...unconfirmed } : [],
      );
      if (pages.length > 0) yield serializeItems(pages);
    }
  }
}

async function* generateBaselineChunks(
  db: Database,
  sites: readonly { id: string; url: string }[],
) {
  for (const site of sites) {
    for (const { links } of await readBaseline<StoredBaselinePart>(db, site.id)) {
      const pages = links.filter(isExistingPage);
      if (pages.length > 0) yield serializeItems(pages.map(({ url }) => ({ site: site.url, url })));
    }
  }
}
