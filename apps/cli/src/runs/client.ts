import { readSettings } from '@mapmill/contracts/settings';
import { MapmillClient } from '@mapmill/sdk';
import * as z from 'zod';
import { UsageError } from '../failure.ts';
import type { ServerFlags } from './flags.ts';

const SETTINGS = {
  server: ['MAPMILL_URL', z.string().default('http://127.0.0.1:3000')],
  apiKey: ['MAPMILL_API_KEY', z.string().optional()],
} as const;

// Few retries, because the command is interactive and a mistyped URL is the likeliest error.
const DEFAULT_MAX_RETRIES = 2;
/** About two minutes: enough for a server to restart. */
export const RESTART_MAX_RETRIES = 20;

/** Creates a client from `flags`, with the environment as the fallback. */
export function createClient(flags: ServerFlags, maxRetries = DEFAULT_MAX_RETRIES): MapmillClient {
  const settings = readSettings(SETTINGS, process.env);
  const apiKey = flags.apiKey ?? settings.apiKey;
  if (!apiKey)
    throw new UsageError('The server needs an API key: set MAPMILL_API_KEY or give --api-key.');
  return new MapmillClient({ baseUrl: flags.server ?? settings.server, apiKey, maxRetries });
}
