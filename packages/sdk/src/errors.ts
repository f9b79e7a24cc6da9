import {
  MapmillError,
  type ErrorBody,
  type ErrorCode,
  type MapmillErrorOptions,
} from '@mapmill/contracts';

/** The server or a proxy sent an error response. */
export class ApiError extends MapmillError {
  override name = 'ApiError';
  /** The HTTP status. */
  readonly status: number;

  constructor(status: number, code: ErrorCode, message: string, options?: MapmillErrorOptions) {
    super(code, message, options);
    this.status = status;
  }
}

/** No attempt received a complete response. */
export class ConnectionError extends MapmillError {
  override name = 'ConnectionError';

  constructor(message: string, options?: MapmillErrorOptions) {
    super('CONNECTION_FAILED', message, options);
  }
}

/** A wait exceeded `timeoutMs`. The run or batch continues on the server. */
export class WaitTimeoutError extends MapmillError {
  override name = 'WaitTimeoutError';

  constructor(message: string) {
    super('WAIT_TIMEOUT', message);
  }
}

/** `runs.result` was called for a run that failed or was cancelled. */
export class RunFailedError extends MapmillError {
  override name = 'RunFailedError';
  readonly runId: string;

  constructor(runId: string, code: ErrorCode, message: string) {
    super(code, message);
    this.runId = runId;
  }
}

/** Creates the error for an unsuccessful or unexpected response. */
export function createApiError(response: Response, text: string): ApiError {
  const retryAfterSeconds = readRetryAfter(response.headers.get('retry-after'));
  const body = parseJson(text);
  if (isErrorBody(body)) {
    const { code, message, details } = body;
    return new ApiError(response.status, code, message, { details, retryAfterSeconds });
  }

  const location = response.headers.get('location');
  const description = location
    ? `redirects to ${location}; use that server's URL as baseUrl`
    : `returned status ${response.status} with a body that is not a mapmill API response`;
  const message = `${response.url} ${description}.`;
  return new ApiError(response.status, 'UNEXPECTED_RESPONSE', message, { retryAfterSeconds });
}

/** Returns undefined if `text` is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

// A code that this version does not know is accepted: the server may be newer.
function isErrorBody(body: unknown): body is ErrorBody {
  if (typeof body !== 'object' || body === null) return false;
  if (!('success' in body && 'code' in body && 'message' in body)) return false;
  return typeof body.code === 'string' && typeof body.message === 'string';
}

function readRetryAfter(header: string | null): number | undefined {
  if (!header) return undefined;
  const seconds = /^\d+$/.test(header) ? Number(header) : (Date.parse(header) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? undefined : Math.max(0, seconds);
}
