// The behaviour that all SDKs share, written against the TypeScript SDK's interface.
import { afterAll, beforeAll, describe } from 'vitest';
import { API_KEY, startServer } from '../support/server.ts';
import { startFaultyProxy } from './faulty-proxy.ts';
import { defineAccountScenarios } from './scenarios/account.ts';
import { defineBatchScenarios } from './scenarios/batches.ts';
import { defineMonitorScenarios } from './scenarios/monitors.ts';
import { defineNetworkScenarios } from './scenarios/network.ts';
import { defineRunScenarios } from './scenarios/runs.ts';

/** `clients` maps a name to a function that makes that client from `MapmillClientOptions`. */
export function describeSdks(clients) {
  let server;
  let proxy;
  beforeAll(async () => {
    server = await startServer({ MAPMILL_RATE_LIMIT: '1000000' });
    proxy = await startFaultyProxy(server.origin);
  });
  afterAll(async () => {
    proxy?.close();
    await server?.stop();
  });

  describe.for(Object.entries(clients))('%s', ([, makeClient]) => {
    const connect = (options = {}) =>
      makeClient({ baseUrl: proxy.origin, apiKey: API_KEY, ...options });
    const context = { connect, proxy: () => proxy };
    describe('runs', () => defineRunScenarios(context));
    describe('batches', () => defineBatchScenarios(context));
    describe('monitors', () => defineMonitorScenarios(context));
    describe('the account', () => defineAccountScenarios(context));
    describe('with network faults', () => defineNetworkScenarios(context));
  });
}
