import { MapmillError, validate } from '@mapmill/contracts';
import type { Express, RequestHandler, Response } from 'express';
import * as z from 'zod';
import type { Services } from '../services.ts';
import { createAuthorizer, type Authorizer } from './authorization.ts';
import { createJsonBodyReader } from './json-body.ts';
import type { RequestContext, Route } from './route.ts';

const MAX_BODY_BYTES = 1024 * 1024;

export const idempotencyHeaderSchema = z.object({
  'Idempotency-Key': z
    .string()
    .min(1)
    .max(255)
    .optional()
    .describe('Repeating a request with the same key returns the same run, charged once.'),
});

export function mountRoutes(app: Express, services: Services, routes: readonly Route[]): void {
  const authorize = createAuthorizer(services);
  for (const [path, pathRoutes] of Map.groupBy(routes, (route) => route.path)) {
    const endpoint = app.route(path.replace('{id}', ':id'));
    for (const route of pathRoutes) endpoint[route.method](createHandler(route, authorize));

    const allowed = pathRoutes.map((route) => route.method.toUpperCase()).join(', ');
    endpoint.all((request, response) => {
      response.set('Allow', allowed);
      throw new MapmillError(
        'METHOD_NOT_ALLOWED',
        `${path} accepts ${allowed}, not ${request.method}.`,
      );
    });
  }
}

function createHandler(route: Route, authorize: Authorizer): RequestHandler<{ id?: string }> {
  const status = Math.min(...Object.keys(route.responses).map(Number));
  const readBody = createJsonBodyReader(route.maxBodyBytes ?? MAX_BODY_BYTES);

  return async (request, response) => {
    response.locals.operation = route.operation;
    response.set('Cache-Control', 'no-store');
    // Authorization precedes `readBody`, so that an anonymous client cannot make the server read a
    // large body.
    const caller = route.access === 'public' ? undefined : await authorize(request, route.access);
    response.locals.workspaceId = caller?.workspaceId;
    const body = route.body && (await readBody(request, response));
    if (route.body && body === undefined && !route.body.safeParse(body).success) {
      throw new MapmillError('INVALID_ATTRIBUTES', 'The request requires a JSON body.');
    }

    const headers = {
      'Idempotency-Key': route.idempotent ? request.get('Idempotency-Key') : undefined,
    };
    let abortSignal: AbortSignal | undefined;
    const context = {
      caller,
      id: request.params.id?.toLowerCase() ?? '',
      query: route.query && validate(route.query, request.query),
      body: route.body && validate(route.body, body),
      idempotencyKey: validate(idempotencyHeaderSchema, headers)['Idempotency-Key'],
      getAbortSignal: () => (abortSignal ??= createDisconnectSignal(response)),
      request,
      response,
    };
    // Only a public route has no caller, and its handler's type does not offer one.
    const responseBody = await route.handle(context as RequestContext);
    if (responseBody) response.status(status).json(responseBody);
  };
}

function createDisconnectSignal(response: Response): AbortSignal {
  const controller = new AbortController();
  if (response.closed) controller.abort('client disconnected');
  else response.once('close', () => controller.abort('client disconnected'));
  return controller.signal;
}
