import * as z from 'zod';
import { definePublicRoute, type Route } from '../http/route.ts';
import { describeApi } from './document.ts';

export function createOpenApiRoute(routes: readonly Route[]): Route {
  let document: object | undefined;
  return definePublicRoute({
    operation: 'getOpenApi',
    method: 'get',
    path: '/openapi.json',
    tag: 'Server',
    summary: 'This document',
    responses: { 200: z.looseObject({}) },
    handle: () => (document ??= describeApi(routes)),
  });
}
