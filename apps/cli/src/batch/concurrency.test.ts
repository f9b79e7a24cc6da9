import { expect, test } from 'vitest';
import { AdaptiveConcurrency } from './concurrency.ts';

function simulateConcurrency(maxSockets, load) {
  const concurrency = new AdaptiveConcurrency(maxSockets, () => load);
  for (let site = 0; site < 1000; site++) concurrency.update();
  return concurrency.value;
}

test.for([
  ['an idle machine', 20_000, { cpu: 0.2, heap: 0.01 }, 512],
  ['a busy CPU', 20_000, { cpu: 1, heap: 0.01 }, 64],
  ['a full heap', 20_000, { cpu: 0.2, heap: 0.5 }, 8],
  ['few open files', 168, { cpu: 0.2, heap: 0.01 }, 56],
  ['almost no open files', 4, { cpu: 0.2, heap: 0.5 }, 1],
])('converges on the expected concurrency with %s', ([, maxSockets, load, expected]) => {
  expect(simulateConcurrency(maxSockets, load)).toBe(expected);
});
