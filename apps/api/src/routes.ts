import { createAccountRoutes } from './account/account-routes.ts';
import { createKeyRoutes } from './account/key-routes.ts';
import { createSessionRoutes } from './account/session-routes.ts';
import { createBatchExportRoute } from './batches/batch-export.ts';
import { createBatchRoutes } from './batches/batch-routes.ts';
import { createFirecrawlRoutes } from './firecrawl/firecrawl-routes.ts';
import { createHealthRoutes } from './health-routes.ts';
import type { Route } from './http/route.ts';
import { createMcpRoute } from './mcp/mcp-route.ts';
import { createMonitorRoutes } from './monitors/monitor-routes.ts';
import { createLinkRoutes } from './runs/link-routes.ts';
import { createMapRoutes } from './runs/map-routes.ts';
import { createReportRoutes } from './runs/report-routes.ts';
import { createRunExportRoute } from './runs/run-export.ts';
import { createRunListRoutes } from './runs/run-list-routes.ts';
import { createRunRoutes } from './runs/run-routes.ts';
import type { Services } from './services.ts';
import { createTaskRoutes } from './tasks/task-routes.ts';

/** Creates every documented route, in matching order. Only `services.settings` is used until a request arrives. */
export function createRoutes(services: Services): Route[] {
  return [
    ...createMapRoutes(services),
    ...createRunListRoutes(services),
    ...createRunRoutes(services),
    ...createLinkRoutes(services),
    createRunExportRoute(services),
    ...createReportRoutes(services),
    ...createTaskRoutes(services),
    ...createBatchRoutes(services),
    createBatchExportRoute(services),
    ...createMonitorRoutes(services),
    createMcpRoute(services),
    ...createFirecrawlRoutes(services),
    ...createAccountRoutes(services),
    ...createKeyRoutes(services),
    ...createSessionRoutes(services),
    ...createHealthRoutes(services),
  ];
}
