import * as z from 'zod';
import { MapmillError, type FieldError } from './errors.ts';

const MAX_FIELD_ERRORS = 10;
const MAX_KEY_LENGTH = 100;

/** Parses `input`, or throws `INVALID_ATTRIBUTES` with a message that names each invalid field. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
): z.output<Schema> {
  const parsed = schema.safeParse(input, { error: describeIssue });
  if (parsed.success) return parsed.data;
  throw createValidationError(
    parsed.error.issues.flatMap(toFieldErrors).slice(0, MAX_FIELD_ERRORS),
  );
}

export function createValidationError(details: FieldError[]): MapmillError {
  const message = details
    .map((detail) => (detail.field ? `${detail.field}: ${detail.message}` : detail.message))
    .join('; ');
  return new MapmillError('INVALID_ATTRIBUTES', message, { details });
}

function toFieldErrors(issue: z.core.$ZodIssue): FieldError[] {
  if (issue.code === 'unrecognized_keys') {
    const knownKeys = issue.message.split(' ');
    return issue.keys.slice(0, MAX_FIELD_ERRORS).map((key) => {
      const suggestion = findSuggestedKey(key, knownKeys);
      const message = `is not a known field${suggestion ? `; use \`${suggestion}\`` : ''}`;
      return { field: formatFieldPath([...issue.path, key]), message };
    });
  }
  const message = issue.code === 'invalid_key' ? issue.issues[0]?.message : undefined;
  return [{ field: formatFieldPath(issue.path), message: message ?? issue.message }];
}

function formatFieldPath(path: PropertyKey[]): string {
  return path.map((key) => String(key).slice(0, MAX_KEY_LENGTH)).join('.');
}

/** Our names for the keys of crawlberg's config, where they differ by more than letter case. */
const CRAWLBERG_KEYS = new Map([
  ['maplimit', 'limit'],
  ['mapsearch', 'search'],
  ['allowsubdomains', 'includeSubdomains'],
  ['customheaders', 'headers'],
  ['useragents', 'userAgent'],
  ['maxbodysize', 'maxSitemapBytes'],
  ['dedupincludequery', 'ignoreQueryParameters'],
  ['striptrackingparams', 'ignoreQueryParameters'],
  ['browser', 'browserMode'],
]);

/** Finds the known key that differs from `key` only in naming convention, or is its alias. */
function findSuggestedKey(key: string, knownKeys: string[]): string | undefined {
  const normalize = (name: string): string => name.toLowerCase().replace(/[_-]/g, '');
  const expected = normalize(CRAWLBERG_KEYS.get(normalize(key)) ?? key);
  return knownKeys.find((known) => normalize(known) === expected);
}

const UNITS: Partial<Record<string, string>> = { string: ' characters', array: ' items' };
const TYPES: Partial<Record<string, string>> = {
  int: 'an integer',
  boolean: 'true or false',
  array: 'an array',
  object: 'an object',
  record: 'an object',
};

function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys') {
    // Passes the known keys to `toFieldErrors`, because only a raw issue references its schema.
    return issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape).join(' ') : undefined;
  }
  if (issue.code === 'invalid_type') {
    if (issue.input === undefined) return 'is required';
    return `must be ${TYPES[issue.expected] ?? `a ${issue.expected}`}`;
  }
  if (issue.code === 'too_small') {
    const unit = UNITS[issue.origin];
    return unit && issue.minimum === 1
      ? 'must not be empty'
      : `must be at least ${issue.minimum}${unit ?? ''}`;
  }
  if (issue.code === 'too_big') {
    return `must be at most ${issue.maximum}${UNITS[issue.origin] ?? ''}`;
  }
  if (issue.code === 'invalid_value') {
    return `must be one of: ${issue.values.join(', ')}`;
  }
  return undefined;
}
