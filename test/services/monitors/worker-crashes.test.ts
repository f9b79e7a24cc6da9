import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { createMonitor, FORBIDDEN, startChangingSite } from '../../monitors/support.ts';
import { waitUntil } from '../../support/server.ts';
import { useFleet } from '../fleet/use-fleet.ts';

const MONITORS = 4;
const SITES = 4;
const ROUNDS = 9;

const fleet = useFleet();

// Keeps transactions open for a random time, so that they end out of order and kills land in them.
const SLOW_WRITES = `
  CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN PERFORM pg_sleep(random() / 20); RETURN NULL; END';
  CREATE TRIGGER linger AFTER INSERT ON change_chunks FOR EACH ROW EXECUTE FUNCTION linger();
  CREATE TRIGGER linger AFTER INSERT ON monitor_checks FOR EACH ROW EXECUTE FUNCTION linger();`;

/** In each round every sitemap gains a page and loses one. Some cannot be read. */
function buildSitemaps(round, siteIndex) {
  const listPages = (name) => [0, 1, 2, 3].map((offset) => `/${name}/${round + offset}`);
  const isBroken = round > 0 && round < ROUNDS && (round + siteIndex) % 3 === 0;
  return { a: listPages('a'), b: isBroken ? FORBIDDEN : listPages('b') };
}

/** Follows a feed a few changes at a time. Each must alter the set of pages. */
async function follow(api, monitor) {
  const { links, next } = (await api.get(`${monitor.path}/links`)).body;
  const pages = new Set(links.map(({ url }) => url));
  let after = next;
  async function readRemainingChanges() {
    const { body } = await api.get(`${monitor.path}/changes?after=${after}&limit=3`);
    for (const { kind, url } of body.changes) {
      expect(kind, url).toBe(pages.has(url) ? 'removed' : 'added');
      if (!pages.delete(url)) pages.add(url);
    }
    after = body.next;
    if (body.has_more) await readRemainingChanges();
  }
  return { pages, readRemainingChanges };
}

test('while workers are killed and Redis is flushed, each due time has one check and the feed stays exact', async () => {
  const { postgres, redis } = fleet;
  const [{ api }, ...workers] = await Promise.all([
    fleet.startApi(),
    ...[1, 2, 3].map(() => fleet.startWorker()),
  ]);
  await postgres.query(SLOW_WRITES);
  const createMany = (count, make) =>
    Promise.all(Array.from({ length: count }, (_, index) => make(index)));
  const sites = await createMany(SITES, (index) => startChangingSite(buildSitemaps(0, index)));
  const monitors = await createMany(MONITORS, () =>
    createMonitor(
      api,
      sites.map(({ origin }) => origin),
    ),
  );
  await Promise.all(monitors.map((monitor) => monitor.check()));
  const followers = await Promise.all(monitors.map((monitor) => follow(api, monitor)));
  const readRemainingChanges = () =>
    Promise.all(followers.map((follower) => follower.readRemainingChanges()));

  // Workers are killed in each phase: starting checks, mapping and comparing.
  const killConditions = [
    "SELECT FROM monitor_checks WHERE status = 'processing'",
    "SELECT FROM runs WHERE status = 'processing'",
    'SELECT FROM monitor_sites WHERE lease_expires_at IS NOT NULL',
  ];
  const dueTimes = [];
  for (let round = 1; round <= ROUNDS; round++) {
    sites.forEach((site, index) => site.publish(buildSitemaps(round, index)));
    const due = new Date(Date.now() - 1000).toISOString();
    dueTimes.unshift(due);
    await postgres.query('UPDATE monitors SET next_check_at = $1', [due]);
    const ENDED = `SELECT FROM monitor_checks WHERE scheduled_for = '${due}' AND status <> 'processing'`;
    await waitUntil(
      async () =>
        (await postgres.query(`${killConditions[round % 3]} UNION ALL ${ENDED}`)).length > 0,
    );

    const killedWorkers = workers.splice(0, round % 4 === 0 ? 3 : 1);
    await Promise.all([...killedWorkers.map((worker) => worker.stop('SIGKILL')), redis.flush()]);
    const replacements = Promise.all(killedWorkers.map(() => fleet.startWorker()));
    while ((await postgres.query(ENDED)).length < MONITORS)
      await Promise.all([readRemainingChanges(), sleep(20)]);
    workers.push(...(await replacements));
  }

  await readRemainingChanges();
  const lastState = sites.flatMap(({ origin }, index) =>
    Object.values(buildSitemaps(ROUNDS, index)).flatMap((paths) =>
      paths.map((path) => origin + path),
    ),
  );
  for (const [index, monitor] of monitors.entries()) {
    expect((await monitor.checks()).map((check) => check.scheduled_for)).toEqual([
      ...dueTimes,
      null,
    ]);
    expect(followers[index].pages).toEqual(new Set(lastState));
  }
  const charges = await postgres.query("SELECT FROM ledger WHERE kind = 'charge'");
  expect(charges).toHaveLength(MONITORS * SITES * (ROUNDS + 1));
}, 240_000);
