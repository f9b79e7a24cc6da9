import { randomUUID } from 'node:crypto';
import type { RequestHandler } from 'express';
import type { Logger } from 'pino';

declare module 'express-serve-static-core' {
  /**
   * The fields of the request's log line. URLs, headers and bodies are excluded: they may contain
   * secrets.
   */
  interface Locals {
    operation?: string;
    workspaceId?: string | undefined;
    runId?: string;
    errorCode?: string;
    /** The thrown value that caused a 5xx response. */
    serverError?: unknown;
  }
}

const REQUEST_ID = /^[\w.-]{8,100}$/;

/** Assigns each request an id, and logs one line when the response closes. */
export function logRequests(logger: Logger): RequestHandler {
  return (request, response, next) => {
    const startedAt = performance.now();
    const clientRequestId = request.get('X-Request-Id') ?? '';
    const requestId = REQUEST_ID.test(clientRequestId) ? clientRequestId : randomUUID();
    response.set('X-Request-Id', requestId);

    response.on('close', () => {
      const { operation, workspaceId, runId, errorCode, serverError } = response.locals;
      // Successful GET requests are frequent, so they are logged at debug level.
      const isRoutine = request.method === 'GET' && errorCode === undefined;
      const level = serverError ? 'error' : isRoutine ? 'debug' : 'info';
      logger[level](
        {
          requestId,
          operation,
          method: request.method,
          status: response.statusCode,
          code: errorCode,
          ms: Math.round(performance.now() - startedAt),
          workspaceId,
          runId,
          aborted: !response.writableFinished || undefined,
          // Only the stack is logged, because a database error's fields may contain row data.
          serverError: serverError instanceof Error ? serverError.stack : serverError,
        },
        'request',
      );
    });
    next();
  };
}
