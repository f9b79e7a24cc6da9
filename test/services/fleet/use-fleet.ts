import { afterAll, afterEach, beforeAll, expect, onTestFinished } from 'vitest';
import { SHORT_TIMERS, startPartlyBlockedSite } from '../../fleet/support.ts';
import { createFleet } from './fleet.ts';

/** One Postgres and Redis for the file. After each test its runs and credits must be consistent, and its processes end. */
export function useFleet() {
  const fleet = {};
  beforeAll(async () => void Object.assign(fleet, await createFleet(SHORT_TIMERS)));
  afterEach(async () => {
    await expect.poll(fleet.faults, { timeout: 10_000 }).toEqual([]).finally(fleet.killAll);
  });
  afterAll(() => fleet.stop());
  return fleet;
}

/** A partly blocked site that closes with the test. */
export async function useSite({ open = false } = {}) {
  const site = await startPartlyBlockedSite();
  onTestFinished(site.close);
  if (open) site.open();
  return site;
}
