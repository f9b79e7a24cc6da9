import { expect, test } from 'vitest';
import { mapOptionsSchema } from './map-options.ts';
import { DEFAULT_SERVER_LIMITS } from './run-config.ts';
import { createTaskSchema } from './tasks.ts';
import { validate } from './validate.ts';

test.for([
  ['respect_robots_txt', 'respectRobotsTxt'],
  ['max-depth', 'maxDepth'],
  ['UserAgent', 'userAgent'],
  ['map_limit', 'limit'],
  ['allow_subdomains', 'includeSubdomains'],
  ['custom_headers', 'headers'],
])('the error for %s names %s', ([key, option]) => {
  expect(() => validate(mapOptionsSchema, { [key]: 1 })).toThrow(
    `${key}: is not a known field; use \`${option}\``,
  );
});

test('suggests nothing for an unrelated key, and truncates a long key', () => {
  expect(() => validate(mapOptionsSchema, { warc_output: 1 })).toThrow(
    /^warc_output: is not a known field$/,
  );
  const long = 'x'.repeat(10_000);
  expect(() => validate(mapOptionsSchema, { [long]: 1, headers: { [long]: 'a' } })).toThrow(
    /^.{1,400}$/,
  );
});

test('task errors suggest snake_case names and the `attributes` wrapper', () => {
  const schema = createTaskSchema(DEFAULT_SERVER_LIMITS);
  const attributes = { url: 'example.com', includeSubdomains: true };
  expect(() => validate(schema, { attributes })).toThrow('use `include_subdomains`');
  expect(() => validate(schema, { url: 'example.com' })).toThrow(
    /^attributes: is required: a task is/,
  );
});
