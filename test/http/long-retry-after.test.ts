import { HostLimiters } from '@mapmill/http';
import { expect, test } from 'vitest';
import { FakeClock } from '../support/fake-clock.ts';
import { openSession, serve } from './session.ts';

const buildRejection = (retryAfter, status = 429) => ({
  status,
  headers: { 'retry-after': retryAfter },
});

test.each([
  [429, '3600', '60 minutes'],
  [503, new Date(Date.now() + 86_400_000).toUTCString(), '24 hours'],
])(
  'HTTP %i with Retry-After: %s ends the requests to that host only',
  async (status, value, duration) => {
    const site = await serve({ '/busy': buildRejection(value, status), '/': 'Hello' });
    const { session, get } = openSession();
    const queued = Array.from({ length: 300 }, () =>
      get(`${site.origin}/busy`).catch((e) => e.kind),
    );

    expect(new Set(await Promise.all(queued))).toEqual(new Set([String(status), 'retry-after']));
    await expect(get(site.origin)).rejects.toThrow(`asked for no requests for ${duration}`);
    expect(site.requests.length).toBeLessThanOrEqual(6);
    expect([...session.stoppedHosts.keys()]).toEqual([new URL(site.origin).host]);
    expect(await get(`http://other.test:${site.port}/`)).toBe('200 Hello');
  },
);

test('a long Retry-After stops identical sessions for a minute, and its own session permanently', async () => {
  const clock = new FakeClock();
  const site = await serve({ '/busy': buildRejection('86400'), '/': 'Hello' });
  const limiters = new HostLimiters({ clock });
  const first = openSession({ limiters });
  await first.get(`${site.origin}/busy`);

  const stopped = { kind: 'retry-after', isConnectionError: false };
  await expect(openSession({ limiters }).get(site.origin)).rejects.toMatchObject(stopped);
  const otherVisitor = openSession({ limiters, headers: { 'user-agent': 'Another/1' } });
  expect(await otherVisitor.get(site.origin)).toBe('200 Hello');

  await clock.advance(60_000);
  expect(await openSession({ limiters }).get(site.origin)).toBe('200 Hello');
  await expect(first.get(site.origin)).rejects.toMatchObject(stopped);
});
