import { expect, test } from 'vitest';
import { createMonitor, startChangingSite } from '../../monitors/support.ts';
import { waitUntil } from '../../support/server.ts';
import { useFleet } from '../fleet/use-fleet.ts';

const STEP_MS = 20 * 60_000;

const fleet = useFleet();

// Schedules go by the database's `now()`. This one comes first in the search path, and can be set.
const SETTABLE_CLOCK = `
  CREATE TABLE IF NOT EXISTS clock AS SELECT pg_catalog.now() AS time;
  CREATE OR REPLACE FUNCTION public.now() RETURNS timestamptz LANGUAGE sql STABLE
    AS 'SELECT time FROM clock';
  ALTER DATABASE postgres SET search_path = public, pg_catalog;`;

const UNFINISHED = `
  SELECT FROM monitors WHERE next_check_at <= now()
  UNION ALL SELECT FROM monitor_checks WHERE status = 'processing'`;

test.for([
  ['skip 02:30', '2031-03-30', '2031-03-31T00:30'],
  ['repeat 02:30', '2031-10-26', '2031-10-27T01:30'],
])('when DST makes clocks %s, each due time has one check', async ([, day, next]) => {
  const { query } = fleet.postgres;
  const setClock = (time) => query('UPDATE clock SET time = $1', [new Date(time)]);
  const start = Date.parse(`${day}T00:00Z`) - STEP_MS / 2;
  await query(SETTABLE_CLOCK);
  await setClock(start);
  const [{ api }] = await Promise.all([fleet.startApi(), fleet.startWorker(), fleet.startWorker()]);
  const site = await startChangingSite({ a: ['/1'], b: ['/2'] });
  const [daily, hourly] = await Promise.all(
    ['30 2 * * *', '@hourly'].map((cron) =>
      createMonitor(api, [site.origin], { schedule: { cron, timezone: 'Europe/Berlin' } }),
    ),
  );

  for (let step = 1; step <= 9; step++) {
    await setClock(start + step * STEP_MS);
    await waitUntil(async () => (await query(UNFINISHED)).length === 0);
  }

  const hours = (await hourly.checks()).map((check) => check.scheduled_for.slice(11, 16));
  expect(hours).toEqual(['02:00', '01:00', '00:00']);
  expect(await daily.checks()).toMatchObject([{ status: 'completed' }]);
  expect((await daily.read()).next_check_at).toBe(`${next}:00.000Z`);
  await Promise.all([daily, hourly].map(({ path }) => api.delete(path)));
});
