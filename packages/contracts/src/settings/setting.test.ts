import { expect, test } from 'vitest';
import { readSettings } from './setting.ts';
import { SHARED_SETTINGS } from './shared-settings.ts';

const read = (environment) => readSettings(SHARED_SETTINGS, environment);

test('an empty variable selects the default value', () => {
  expect(read({ DATABASE_URL: '', MAPMILL_WORKSPACE_CONCURRENCY: ' ' })).toEqual(read({}));
});

test('one error names every invalid variable, without its value', () => {
  const environment = {
    DATABASE_URL: 'mysql://me:hunter2@db',
    MAPMILL_WORKSPACE_CONCURRENCY: 'many',
    MAPMILL_PROXY_PLANS: '[{"url": http://me:hunter2@p.test}]',
  };
  expect(() => read(environment)).toThrow(
    'DATABASE_URL: must be a postgres:// URL; MAPMILL_WORKSPACE_CONCURRENCY: must be an integer; MAPMILL_PROXY_PLANS: must be JSON',
  );
});

test('MAPMILL_PROXY_PLANS always includes Basic, and can redefine it', () => {
  const readPlans = (plans) => read({ MAPMILL_PROXY_PLANS: JSON.stringify(plans) }).proxyPlans;
  expect(readPlans([{ name: 'Gold' }]).map((plan) => plan.name)).toEqual(['Basic', 'Gold']);
  expect(readPlans([{ name: 'basic', multiplier: 2 }])).toEqual([{ name: 'basic', multiplier: 2 }]);
});
