import { expect, test } from 'vitest';
import { buildMonitorUpdate } from './monitor-update.ts';

const initial = {
  name: 'Shops',
  urls: ['a.test', 'b.test'],
  config: { limit: 5, language: 'de' },
  schedule: { cron: '0 6 * * *', timezone: 'UTC' },
  webhook: { url: 'https://hooks.test/' },
};
const current = {
  config: { limit: 9, language: 'de', checkPages: true },
  schedule: { cron: '0 7 * * *', timezone: 'UTC' },
};

test.for([
  ['nothing', {}, {}],
  ['name and webhook', { name: null, webhook: null }, { name: null, webhook: null }],
  ['urls', { urls: ['c.test', 'a.test'] }, { add_urls: ['c.test'], remove_urls: ['b.test'] }],
  [
    'config',
    { config: { limit: 5, search: 'x' } },
    { config: { limit: 9, checkPages: true, search: 'x' } },
  ],
  [
    'schedule.timezone',
    { schedule: { cron: '0 6 * * *', timezone: 'Asia/Tokyo' } },
    { schedule: { cron: '0 7 * * *', timezone: 'Asia/Tokyo' } },
  ],
])('editing %s keeps the concurrent edits of other values', ([, edits, expected]) => {
  expect(buildMonitorUpdate(initial, { ...initial, ...edits }, current)).toEqual(expected);
});
