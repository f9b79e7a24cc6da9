import type { IncomingHttpHeaders } from 'node:http';
import type { HttpResponse } from '@mapmill/http';
import { pickHeaders } from './stored-headers.ts';

export const NOT_MODIFIED = 304;
/** A site can change these without changing its validators, and then sends them with HTTP 304. */
const DIRECTIVE_HEADERS = ['x-robots-tag', 'link', 'refresh', 'x-wp-totalpages'];
/** The statuses that may be a response to the conditions, and not the state of the resource. */
const CONDITION_STATUSES = new Set([NOT_MODIFIED, 400, 412]);
const SENDABLE_VALUE = /^[\x20-\x7e\x80-\xff]{1,1000}$/;

/** What a later request needs in order to revalidate a response. */
export interface Validators {
  /** The conditional request headers. */
  conditions: Record<string, string>;
  directives?: IncomingHttpHeaders | undefined;
}

export function getValidators({ status, headers }: HttpResponse): Validators | undefined {
  // A body that ends with its connection may be truncated, and HTTP 304 would preserve that.
  const isDelimited = 'content-length' in headers || 'transfer-encoding' in headers;
  if (status !== 200 || !isDelimited) return undefined;
  const { etag, 'last-modified': lastModified, date } = headers;
  const conditions: Record<string, string> = {};
  if (etag && SENDABLE_VALUE.test(etag)) conditions['if-none-match'] = etag;
  // A second edit within the second of `Date` would have the same `Last-Modified` (RFC 9110, 8.8.2.2).
  if (
    lastModified &&
    SENDABLE_VALUE.test(lastModified) &&
    Date.parse(lastModified) < (Date.parse(date ?? '') || Date.now() - 1000)
  ) {
    conditions['if-modified-since'] = lastModified;
  }
  if (Object.keys(conditions).length === 0) return undefined;
  const hasDirectives = DIRECTIVE_HEADERS.some((name) => name in headers);
  return {
    conditions,
    directives: hasDirectives ? pickHeaders(headers, DIRECTIVE_HEADERS) : undefined,
  };
}

/** Whether `response`, to a conditional request, does not contain the resource's current state. */
export function isConditionResponse({ status }: HttpResponse): boolean {
  return CONDITION_STATUSES.has(status);
}

/** Whether `response` is HTTP 304, with headers that agree with those of the stored response. */
export function confirmsStored(
  { status, headers }: HttpResponse,
  { directives }: Validators,
): boolean {
  return (
    status === NOT_MODIFIED &&
    DIRECTIVE_HEADERS.every((name) => !(name in headers) || headers[name] === directives?.[name])
  );
}
