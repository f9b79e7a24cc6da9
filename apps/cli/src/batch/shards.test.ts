import { expect, test, vi } from 'vitest';
import { splitIntoShards } from './shards.ts';

vi.mock('@mapmill/http', () => ({ getMaxOpenSockets: () => 100_000 }));

const buildSites = (hostCount) =>
  Array.from({ length: hostCount * 2 }, (_, index) => ({
    key: `host-${index % hostCount}.test/${index}`,
  }));
const getHosts = (sites) => new Set(sites.map(({ key }) => key.split('/')[0]));

test('splitIntoShards assigns each site to one shard, and keeps a host in one shard', () => {
  const sites = buildSites(500);
  const [first, second, ...others] = splitIntoShards(sites, 2);
  expect(others).toEqual([]);
  expect(new Set([...first, ...second])).toEqual(new Set(sites));
  expect(getHosts(first).isDisjointFrom(getHosts(second))).toBe(true);
});

test('splitIntoShards uses one shard for a short list or a single core', () => {
  expect(splitIntoShards(buildSites(100), 8)).toHaveLength(1);
  expect(splitIntoShards(buildSites(500), 1)).toHaveLength(1);
});
