import type { Duplex } from 'node:stream';
import {
  API_ERROR_STATUS,
  isApiErrorCode,
  MapmillError,
  type ApiErrorCode,
  type ErrorBody,
} from '@mapmill/contracts';
import { isDatabaseOutage } from '@mapmill/store';
import type { ErrorRequestHandler, RequestHandler } from 'express';

type ApiError = MapmillError & { code: ApiErrorCode };

const FIRECRAWL_PATH = /^\/v\d\//;

export const rejectUnknownPath: RequestHandler = (request) => {
  const endpoint = `${request.method} ${request.path.slice(0, 200)}`;
  const hint = FIRECRAWL_PATH.test(request.path)
    ? "mapmill lists a site's URLs, and does not scrape, search or extract: of Firecrawl's endpoints it has POST /v2/map and POST /v1/map. "
    : '';
  throw new MapmillError(
    'NOT_FOUND',
    `There is no ${endpoint}. ${hint}The API is described at /docs.`,
  );
};

export const handleErrors: ErrorRequestHandler = (thrown: unknown, _request, response, _next) => {
  // The client has disconnected, so no response can be sent.
  if (response.closed) return;
  const error = toApiError(thrown);
  response.locals.errorCode = error.code;
  response.locals.serverError =
    error === thrown || API_ERROR_STATUS[error.code] < 500 ? undefined : thrown;
  // After the headers are sent, only a reset connection can signal that the body is truncated.
  if (response.headersSent) return void response.destroy();

  response.removeHeader('Content-Disposition');
  if (error.retryAfterSeconds) response.set('Retry-After', String(error.retryAfterSeconds));
  if (error.code === 'UNAUTHORIZED') response.set('WWW-Authenticate', 'Bearer');
  response.status(API_ERROR_STATUS[error.code]).type('json').json(toErrorBody(error));
};

/** Responds to an HTTP parse error with the API's error body. */
export function rejectMalformedRequest(cause: Error, socket: Duplex): void {
  const isParseError = 'code' in cause && String(cause.code).startsWith('HPE_');
  if (!isParseError || !socket.writable) return void socket.destroy();
  const message = `The request is not valid HTTP (${cause.message}).`;
  const body = JSON.stringify(toErrorBody(createApiError('INVALID_ATTRIBUTES', message)));
  const head = [
    'HTTP/1.1 400 Bad Request',
    'Connection: close',
    'Content-Type: application/json',
    `Content-Length: ${Buffer.byteLength(body)}`,
  ];
  socket.end(`${head.join('\r\n')}\r\n\r\n${body}`, () => socket.destroy());
}

function toErrorBody({ code, message, details }: ApiError): ErrorBody {
  return { success: false, code, message, error: message, details };
}

function createApiError(code: ApiErrorCode, message: string, retryAfterSeconds?: number): ApiError {
  return new MapmillError(code, message, { retryAfterSeconds }) as ApiError;
}

export function createOutageError(): ApiError {
  return createApiError(
    'SERVICE_UNAVAILABLE',
    'The database is unavailable. Try again shortly.',
    1,
  );
}

function toApiError(thrown: unknown): ApiError {
  if (thrown instanceof MapmillError && isApiErrorCode(thrown.code)) return thrown as ApiError;
  if (isDatabaseOutage(thrown)) return createOutageError();
  if (thrown instanceof Error && 'status' in thrown && Number(thrown.status) < 500) {
    return convertExpressError(thrown);
  }
  return createApiError(
    'INTERNAL_ERROR',
    "The server failed. Its log has the cause under this response's X-Request-Id.",
  );
}

function convertExpressError(error: Error): ApiError {
  if ('limit' in error) {
    return createApiError(
      'PAYLOAD_TOO_LARGE',
      `The request body must be at most ${String(error.limit)} bytes.`,
    );
  }
  return createApiError(
    'INVALID_ATTRIBUTES',
    `The request cannot be read: ${error.message.slice(0, 200)}.`,
  );
}
