/** The error codes of the HTTP API, with their HTTP statuses. */
export const API_ERROR_STATUS = {
  INVALID_ATTRIBUTES: 400,
  INVALID_PROXY_TYPE: 400,
  UNAUTHORIZED: 401,
  INSUFFICIENT_CREDITS: 402,
  FORBIDDEN: 403,
  SESSION_CHANGED: 403,
  RUN_NOT_FOUND: 404,
  TASK_NOT_FOUND: 404,
  BATCH_NOT_FOUND: 404,
  KEY_NOT_FOUND: 404,
  MONITOR_NOT_FOUND: 404,
  NOT_FOUND: 404,
  METHOD_NOT_ALLOWED: 405,
  REQUEST_TIMEOUT: 408,
  INVALID_RUN_STATE: 409,
  TASK_ALREADY_EXISTS: 409,
  MONITOR_LIMIT_REACHED: 409,
  CURSOR_EXPIRED: 410,
  PAYLOAD_TOO_LARGE: 413,
  IDEMPOTENCY_KEY_REUSED: 422,
  DIFF_TOO_LARGE: 422,
  CONCURRENCY_LIMIT_REACHED: 429,
  RATE_LIMIT_EXCEEDED: 429,
  INTERNAL_ERROR: 500,
  MAP_FAILED: 502,
  ENGINE_UNAVAILABLE: 503,
  SERVICE_UNAVAILABLE: 503,
} as const;

export type ApiErrorCode = keyof typeof API_ERROR_STATUS;

/** The codes of a failed map: thrown by the library, and stored as a run's `error_code`. */
export const MAP_ERROR_CODES = [
  'INVALID_ATTRIBUTES',
  'INVALID_PROXY_TYPE',
  'SITE_UNREACHABLE',
  'ADDRESS_BLOCKED',
  'PROXY_UNAVAILABLE',
  'BROWSER_UNAVAILABLE',
  'WORKER_LOST',
  'INTERNAL_ERROR',
] as const;

export type MapErrorCode = (typeof MAP_ERROR_CODES)[number];

/** The codes of errors that originate in the client. */
export type ClientErrorCode = 'CONNECTION_FAILED' | 'WAIT_TIMEOUT' | 'UNEXPECTED_RESPONSE';

export type ErrorCode = ApiErrorCode | MapErrorCode | ClientErrorCode;

/** One validation error. `field` is a dotted path such as `config.limit`. */
export interface FieldError {
  field: string;
  message: string;
}

export interface MapmillErrorOptions extends ErrorOptions {
  details?: FieldError[] | undefined;
  retryAfterSeconds?: number | undefined;
}

/** The base class of mapmill's errors. Branch on `code`, which is stable. */
export class MapmillError extends Error {
  override name = 'MapmillError';
  readonly code: ErrorCode;
  readonly details: FieldError[] | undefined;
  /** Set when a retry may succeed after this delay. */
  readonly retryAfterSeconds: number | undefined;

  constructor(code: ErrorCode, message: string, options: MapmillErrorOptions = {}) {
    super(message, options);
    this.code = code;
    this.details = options.details;
    this.retryAfterSeconds = options.retryAfterSeconds;
  }
}
