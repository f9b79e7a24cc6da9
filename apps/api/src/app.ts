import cors from 'cors';
import express, { type Express } from 'express';
import type { Logger } from 'pino';
import type { Registry } from 'prom-client';
import { handleErrors, rejectUnknownPath } from './http/errors.ts';
import { mountRoutes } from './http/mount-routes.ts';
import { API_PATHS, servePages } from './http/pages.ts';
import { logRequests } from './http/request-log.ts';
import { setSecurityHeaders } from './http/security-headers.ts';
import { validateMcpOrigin } from './mcp/origin.ts';
import { measureApi } from './metrics.ts';
import { createOpenApiRoute } from './openapi/openapi-route.ts';
import { createRoutes } from './routes.ts';
import { EXPORT_HEADERS } from './runs/run-export.ts';
import type { Services } from './services.ts';

const EXPOSED_HEADERS = [
  'Retry-After',
  'X-Request-Id',
  'Mcp-Session-Id',
  'Content-Disposition',
  ...Object.values(EXPORT_HEADERS),
];

export function createApp(services: Services, logger: Logger, registry: Registry): Express {
  const routes = createRoutes(services);
  const app = express();
  app.set('etag', false);
  app.use(logRequests(logger), measureApi(services, registry), setSecurityHeaders());
  app.use('/mcp', validateMcpOrigin(services.settings.mcpOrigins));
  // Any origin may send an API key. CORS credentials are not allowed, so no other origin can use
  // the session cookie.
  app.use(API_PATHS, cors({ exposedHeaders: EXPOSED_HEADERS, maxAge: 7200 }));
  mountRoutes(app, services, [...routes, createOpenApiRoute(routes)]);
  app.use(servePages(), rejectUnknownPath, handleErrors);
  return app;
}
