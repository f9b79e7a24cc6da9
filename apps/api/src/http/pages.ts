import { fileURLToPath } from 'node:url';
import { resolveBundledFile } from '@mapmill/contracts/settings';
import compression from 'compression';
import express, { Router } from 'express';

export const API_PATHS = ['/api', '/v1', '/v2', '/mcp', '/openapi.json'];

/** Serves the dashboard and the API reference. */
export function servePages(): Router {
  const router = Router();
  const root = fileURLToPath(
    resolveBundledFile(import.meta.url, { source: '../../../dashboard/dist', bundle: 'dashboard' }),
  );

  router.use([...API_PATHS, '/metrics'], (_request, _response, next) => next('router'));
  // Otherwise the dashboard's fallback route would match the trailing slash.
  router.get(/^\/docs\/$/, (_request, response) => response.redirect(301, '/docs'));
  router.use(compression());
  router.use('/assets', express.static(`${root}/assets`, { immutable: true, maxAge: '1y' }));
  router.use(express.static(root, { extensions: ['html'], redirect: false }));
  // Fallback for the dashboard's client-side routes. A path with a dot is a missing file.
  router.get(/^[^.]*$/, (request, response, next) => {
    if (request.get('Accept')?.includes('text/html')) response.sendFile('index.html', { root });
    else next();
  });
  return router;
}
