import { expect, test } from 'vitest';
import { readMapOptions, resolveMapOptions } from './options.ts';

test('--header and --basic-auth add to the headers of --config', async () => {
  const { headers } = await resolveMapOptions({
    config: '{"headers": {"x-token": "old", "Accept": "text/html"}}',
    header: ['X-Token: a:b', 'Cookie:a=1', 'Cookie: b=2'],
    basicAuth: 'jo:100%:é',
  });
  expect(headers).toEqual({
    Accept: 'text/html',
    'X-Token': 'a:b',
    Cookie: 'a=1; b=2',
    Authorization: `Basic ${Buffer.from('jo:100%:é').toString('base64')}`,
  });
});

test("--header keeps a monitor's other headers", async () => {
  expect(await readMapOptions({ header: ['A: 1'] }, { Authorization: '[hidden]' })).toEqual({
    headers: { Authorization: '[hidden]', A: '1' },
  });
});

test.each([
  [{ header: ['Bearer secret'] }, /--header must have the form/],
  [{ header: ['X-Token: secret\nHost: a.test'] }, /one line/],
  [{ basicAuth: 'secret' }, /--basic-auth must have the form/],
  [{ basicAuth: 'jo:secret', header: ['authorization: secret'] }, /cannot be combined/],
])('rejects %j without printing the value', async (flags, message) => {
  const error = await resolveMapOptions(flags).then(() => undefined, String);
  expect(error).toMatch(message);
  expect(error).not.toContain('secret');
});
