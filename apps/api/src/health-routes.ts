import { readinessSchema, successSchema } from '@mapmill/contracts';
import { definePublicRoute, type Route } from './http/route.ts';
import { readReadiness } from './readiness.ts';
import type { Services } from './services.ts';

export function createHealthRoutes(services: Services): Route[] {
  return [
    definePublicRoute({
      operation: 'checkLiveness',
      method: 'get',
      path: '/healthz',
      tag: 'Server',
      summary: 'Check that the process is running',
      responses: { 200: successSchema },
      handle: () => ({ success: true }),
    }),
    definePublicRoute({
      operation: 'checkReadiness',
      method: 'get',
      path: '/readyz',
      tag: 'Server',
      summary: 'Check that runs can be accepted, and whether they can start',
      responses: { 200: readinessSchema },
      handle: () => readReadiness(services),
    }),
  ];
}
