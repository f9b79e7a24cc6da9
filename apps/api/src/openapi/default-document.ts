import { readSettings, SHARED_SETTINGS } from '@mapmill/contracts/settings';
import { createRoutes } from '../routes.ts';
import type { Services } from '../services.ts';
import { API_SETTINGS } from '../settings.ts';
import { describeApi } from './document.ts';

/** Builds the OpenAPI document of a server with default settings, without a database or a socket. */
export function describeDefaultApi(): object {
  const settings = readSettings({ ...SHARED_SETTINGS, ...API_SETTINGS }, {});
  return describeApi(createRoutes({ settings } as Services));
}
