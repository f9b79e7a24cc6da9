import {
  createMonitorSchema,
  monitorListSchema,
  monitorSchema,
  pageQuerySchema,
  successSchema,
  createMonitorUpdateSchema,
} from '@mapmill/contracts';
import {
  checkConfig,
  countMonitors,
  createMonitor,
  deleteMonitor,
  findMonitor,
  listMonitors,
  updateMonitor,
} from '@mapmill/store';
import { redactWebhook } from '../account/redact-webhook.ts';
import { serializeItems, StreamedArray } from '../http/json-stream.ts';
import { defineRoute, type Route } from '../http/route.ts';
import type { Services } from '../services.ts';
import { createChangesRoute } from './changes-route.ts';
import { createCheckRoutes } from './check-routes.ts';
import { withMonitor } from './with-monitor.ts';

const MAX_MONITOR_BODY_BYTES = 4 * 1024 * 1024;

export function createMonitorRoutes(services: Services): Route[] {
  const { db, settings, downloads } = services;

  return [
    defineRoute({
      operation: 'createMonitor',
      method: 'post',
      path: '/api/v1/monitors',
      access: 'runs:write',
      tag: 'Monitors',
      summary: 'Map sites on a schedule',
      body: createMonitorSchema(settings),
      maxBodyBytes: MAX_MONITOR_BODY_BYTES,
      idempotent: true,
      responses: { 201: monitorSchema },
      errors: ['INVALID_PROXY_TYPE', 'MONITOR_LIMIT_REACHED', 'IDEMPOTENCY_KEY_REUSED'],
      async handle({ caller, body, idempotencyKey }) {
        checkConfig(body.config, settings.proxyPlans, caller.defaultProxyPlan);
        const id = await createMonitor(db, caller.workspaceId, body, idempotencyKey);
        return withMonitor({ caller, id }, (...monitor) => findMonitor(db, ...monitor));
      },
    }),
    defineRoute({
      operation: 'listMonitors',
      method: 'get',
      path: '/api/v1/monitors',
      access: 'runs:read',
      tag: 'Monitors',
      summary: 'List monitors, newest first',
      query: pageQuerySchema,
      responses: { 200: monitorListSchema },
      async handle(context) {
        const { caller, query } = context;
        const total = await countMonitors(db, caller.workspaceId);
        async function* generateMonitorChunks() {
          for await (const group of listMonitors(db, caller.workspaceId, query))
            yield serializeItems(group.map((monitor) => redactWebhook(monitor, caller)));
        }
        await downloads.sendJson(context, {
          monitors: new StreamedArray(generateMonitorChunks()),
          ...query,
          total,
        });
      },
    }),
    defineRoute({
      operation: 'getMonitor',
      method: 'get',
      path: '/api/v1/monitors/{id}',
      access: 'runs:read',
      tag: 'Monitors',
      summary: 'Read a monitor, with the state of each site',
      responses: { 200: monitorSchema },
      errors: ['MONITOR_NOT_FOUND'],
      async handle(context) {
        const found = await withMonitor(context, (...monitor) => findMonitor(db, ...monitor));
        return redactWebhook(found, context.caller);
      },
    }),
    defineRoute({
      operation: 'updateMonitor',
      method: 'patch',
      path: '/api/v1/monitors/{id}',
      access: 'runs:write',
      tag: 'Monitors',
      summary: 'Change, pause or resume a monitor',
      body: createMonitorUpdateSchema(settings),
      maxBodyBytes: MAX_MONITOR_BODY_BYTES,
      responses: { 200: monitorSchema },
      errors: ['MONITOR_NOT_FOUND', 'INVALID_PROXY_TYPE'],
      async handle(context) {
        const { caller, body } = context;
        if (body.config) checkConfig(body.config, settings.proxyPlans, caller.defaultProxyPlan);
        await withMonitor(context, (...monitor) => updateMonitor(db, ...monitor, body));
        services.dispatch(caller.workspaceId);
        return withMonitor(context, (...monitor) => findMonitor(db, ...monitor));
      },
    }),
    defineRoute({
      operation: 'deleteMonitor',
      method: 'delete',
      path: '/api/v1/monitors/{id}',
      access: 'runs:delete',
      tag: 'Monitors',
      summary: 'Delete a monitor with its feed, its checks and their runs',
      responses: { 202: successSchema },
      errors: ['MONITOR_NOT_FOUND'],
      async handle(context) {
        await withMonitor(context, (...monitor) => deleteMonitor(db, ...monitor));
        services.dispatch(context.caller.workspaceId);
        return { success: true };
      },
    }),
    ...createCheckRoutes(services),
    createChangesRoute(services),
  ];
}
