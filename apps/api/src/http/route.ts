import type { ApiErrorCode, Scope } from '@mapmill/contracts';
import type { Caller } from '@mapmill/store';
import type { Request, Response } from 'express';
import type * as z from 'zod';

/** An authorized and validated request. */
export interface RequestContext<Query = unknown, Body = unknown> {
  caller: Caller;
  /** The path's `{id}`. */
  id: string;
  query: Query;
  body: Body;
  idempotencyKey: string | undefined;
  /** Returns a signal that aborts when the client disconnects. */
  getAbortSignal: () => AbortSignal;
  request: Request;
  response: Response;
}

/**
 * The definition of an endpoint, from which both the Express route and its OpenAPI operation are
 * built.
 */
interface RouteDefinition<Query, Body> {
  operation: string;
  method: 'get' | 'post' | 'patch' | 'delete';
  path: string;
  tag: string;
  summary: string;
  query?: z.ZodType<Query>;
  body?: z.ZodType<Body>;
  /** The documented schema of a body that the handler validates itself. */
  documentedBody?: z.ZodType;
  maxBodyBytes?: number;
  /** Takes an `Idempotency-Key`. */
  idempotent?: boolean;
  /**
   * The response schemas by status; null if not JSON. The return value of `handle` is sent with the
   * lowest status.
   */
  responses: Record<number, z.ZodType | null>;
  /** The media types of the successful response, other than JSON. */
  otherMediaTypes?: string[];
  /** The error codes in addition to those that `access` and `body` imply. */
  errors?: ApiErrorCode[];
}

/** The response body, or nothing if the handler has sent the response itself. */
type HandlerResult = object | void | Promise<object | void>;

export interface Route<Query = unknown, Body = unknown> extends RouteDefinition<Query, Body> {
  access: Scope | 'any key' | 'public';
  handle(context: RequestContext<Query, Body>): HandlerResult;
}

/** An endpoint for callers with a key. */
export function defineRoute<Query, Body>(
  definition: Route<Query, Body> & { access: Scope | 'any key' },
): Route {
  return definition;
}

/** An endpoint that needs no key, and so has no caller. */
export function definePublicRoute<Body>(
  definition: RouteDefinition<unknown, Body> & {
    handle(context: Omit<RequestContext<unknown, Body>, 'caller'>): HandlerResult;
  },
): Route {
  const route: Route<unknown, Body> = { ...definition, access: 'public' };
  return route;
}
