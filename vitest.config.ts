import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

const timeouts = {
  testTimeout: 60_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 45_000 } },
};
const cores = Math.min(availableParallelism(), 6);

export default defineConfig({
  test: {
    // These tests spend a third of their time waiting for timers and other processes.
    maxWorkers: cores + 1,
    projects: [
      {
        test: {
          name: 'unit',
          pool: 'threads',
          include: ['{apps,packages}/*/src/**/*.test.{ts,tsx}'],
          ...timeouts,
        },
      },
      {
        test: {
          name: 'processes',
          include: ['test/**/*.test.ts'],
          exclude: ['test/services/**'],
          ...timeouts,
        },
      },
      {
        test: {
          name: 'services',
          include: ['test/services/**/*.test.ts'],
          maxWorkers: cores,
          sequence: { groupOrder: 1 },
          ...timeouts,
        },
      },
    ],
  },
});
