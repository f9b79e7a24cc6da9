import {
  DEFAULT_SERVER_LIMITS,
  getRunDefaults,
  createValidationError,
  runConfigSchema,
} from '@mapmill/contracts';
import { expect, test } from 'vitest';
import { BLANK_FORM, toFormValues, redactHeaders } from './form-values.ts';
import { getFieldErrors, readOptions } from './read-options.ts';

const schema = runConfigSchema(DEFAULT_SERVER_LIMITS);
const defaults = schema.parse({});
const crawlDefaults = {
  ...schema.parse({}),
  ...getRunDefaults({ followLinks: 'always', checkPages: false }, DEFAULT_SERVER_LIMITS),
};
const read = (values) =>
  readOptions({ ...BLANK_FORM, ...values }, { serverLimits: DEFAULT_SERVER_LIMITS });

test('the form has a field for every option', () => {
  const { proxy, ...options } = schema.shape;
  const proxyFields = Object.keys(proxy.unwrap().shape).map((name) => `proxy.${name}`);
  expect(new Set(Object.keys(BLANK_FORM))).toEqual(
    new Set([...Object.keys(options), ...proxyFields]),
  );
});

test("the blank form yields an empty config and displays the server's defaults", () => {
  expect(read({})).toEqual({ config: {}, errors: {} });
  for (const [name, value] of Object.entries(BLANK_FORM)) {
    if (value !== '') expect(defaults[name] ?? false, name).toBe(value);
  }
});

test('parses lists, headers, grouped digits and proxy fields', () => {
  const { config, errors } = read({
    limit: '10,000',
    includePaths: '^/docs/\r\n\n ^/blog/ ',
    headers: 'Referer: https://example.com/\nX-Empty:',
    'proxy.country': 'DE',
    'proxy.ttl': '30',
  });
  expect(errors).toEqual({});
  expect(config).toEqual({
    limit: 10_000,
    includePaths: ['^/docs/', '^/blog/'],
    headers: { Referer: 'https://example.com/', 'X-Empty': '' },
    proxy: { country: 'DE', ttl: 30 },
  });
});

test.each([
  ['hostAliases', 'a.com\nftp://b', 'Alias 2 must be a host, such as example.com.'],
  ['language', 'English', 'Must be a language tag, such as en or pt-BR.'],
  ['limit', '100001', 'Must be at most 100000 (the server setting MAPMILL_MAX_LIMIT).'],
  ['limit', '5.000', 'Must be an integer, such as 5000.'],
  ['limit', '1,5', 'Must be an integer, such as 5000.'],
  ['headers', 'Cookie', 'Write each header as “Name: value”.'],
  ['headers', 'Host: a', '“Host” is a header that mapmill sets itself.'],
  ['headers', 'A: 1\na: 2', '“a” is given twice.'],
  ['proxy.country', 'Germany', 'Must be a two-letter country code.'],
])('reports a field error when %s is %j', (name, value, message) => {
  expect(read({ [name]: value }).errors).toEqual({ [name]: message });
});

test('maps server validation errors to form fields', () => {
  const error = createValidationError([
    { field: 'config.excludePaths.1', message: 'must be an RE2 regular expression' },
    { field: 'webhook.url', message: 'has no field here' },
  ]);
  expect(getFieldErrors(error)).toEqual({
    excludePaths: 'Pattern 2 must be an RE2 regular expression.',
  });
});

test("round-trips a run's config through the form", () => {
  const config = {
    search: 'api docs',
    limit: 7,
    includeSubdomains: false,
    excludePaths: ['a', 'b'],
    hostAliases: ['a.com', 'b.com'],
    ignoreQueryParameters: true,
    followLinks: 'always',
    respectRobotsTxt: false,
    maxDepth: 2,
    proxy: { type: 'Premium', ttl: 5 },
  };
  expect(read(toFormValues(schema.parse(config), crawlDefaults))).toEqual({ config, errors: {} });
});

test('omits stored default values from the config', () => {
  const crawl = toFormValues(schema.parse({ followLinks: 'auto' }), crawlDefaults);
  expect(read(crawl).config).toEqual({ followLinks: 'auto' });

  const {
    followLinks: _,
    checkPages: __,
    ...ofFirstRelease
  } = { ...defaults, ignoreQueryParameters: true };
  expect(read(toFormValues(ofFirstRelease, defaults)).config).toEqual({});
});

test('rejects a redacted header value unless the header is in storedHeaders', () => {
  const form = toFormValues(schema.parse({ headers: { Cookie: '[hidden]' } }), defaults);
  expect(read(form).errors.headers).toMatch(/Type the value of “Cookie” again/);
  const kept = readOptions(form, {
    serverLimits: DEFAULT_SERVER_LIMITS,
    storedHeaders: ['Cookie'],
  });
  expect(kept.errors).toEqual({});
});

test('redactHeaders replaces every header value', () => {
  const form = redactHeaders({ ...BLANK_FORM, headers: 'Cookie: a:b\nX-Token:c' });
  expect(form.headers).toBe('Cookie: [hidden]\nX-Token: [hidden]');
});

test('maxRequestsPerSecond accepts a fraction, and rejects a decimal comma', () => {
  const config = { maxRequestsPerSecond: 0.5 };
  expect(read({ maxRequestsPerSecond: '0.5' })).toEqual({ config, errors: {} });
  expect(toFormValues(schema.parse(config), defaults).maxRequestsPerSecond).toBe('0.5');
  expect(read({ maxRequestsPerSecond: '0,5' }).errors).toHaveProperty('maxRequestsPerSecond');
});
