import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { proxyPlanSchema, buildProxyUrl } from './proxy-plans.ts';

const plan = proxyPlanSchema.parse({
  name: 'Premium',
  url: 'http://me[-country-{country}][-city-{city}][-asn-{asn}]-session-{session}[-ttl-{ttl}]:pw@[::1]:7000',
});

test('buildProxyUrl omits optional parts whose placeholders have no value', () => {
  expect(buildProxyUrl(plan, {}, 's1')).toBe('http://me-session-s1:pw@[::1]:7000');
  expect(buildProxyUrl(plan, { country: 'US', city: 'New York', asn: 'AS7', ttl: 5 }, 's1')).toBe(
    'http://me-country-us-city-new_york-asn-7-session-s1-ttl-5:pw@[::1]:7000',
  );
});

test("no location value changes the URL's structure or adds a provider parameter", async () => {
  const delimiterStrings = fc.string({ unit: fc.constantFrom(...'a@:/?#%[]{}-;\\ é\n'.split('')) });
  await fc.assert(
    fc.property(delimiterStrings, (text) => {
      const url = new URL(buildProxyUrl(plan, { city: `x${text}` }, 's1'));
      expect([url.host, url.password, url.pathname]).toEqual(['[::1]:7000', 'pw', '/']);
      expect(url.username).toMatch(/^me-city-[\w%]+-session-s1$/);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('rejects a location that the plan does not support', () => {
  expect(() => buildProxyUrl(plan, { state: 'Texas' }, 's')).toThrow(
    /config.proxy.state: is not supported/,
  );
  const german = proxyPlanSchema.parse({ name: 'DE', url: 'http://p.test', countries: ['de'] });
  expect(buildProxyUrl(german, { country: 'de' }, 's')).toBe('http://p.test');
  expect(() => buildProxyUrl(german, { country: 'FR' }, 's')).toThrow(/country: is not supported/);
});

test('requires a value for a placeholder outside brackets', () => {
  const located = proxyPlanSchema.parse({ name: 'P', url: 'http://me-{country}:pw@p.test' });
  expect(() => buildProxyUrl(located, {}, 's')).toThrow(/country: is required/);
});

test.each([
  'http://{country}.p.test:1',
  'http://me-{town}:pw@p.test',
  'socks5://p.test',
  'http://me:pw@p.test:port',
  'http://me:p/w@p.test',
])('rejects the template %s', (url) => {
  expect(proxyPlanSchema.safeParse({ name: 'P', url }).success).toBe(false);
});
