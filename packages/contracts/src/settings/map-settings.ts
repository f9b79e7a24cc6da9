import * as z from 'zod';
import { defineList, type Setting } from './setting.ts';

const networkSchema = z.union(
  [z.cidrv4(), z.cidrv6(), z.ipv4(), z.ipv6()],
  'must be networks such as 10.0.0.0/8, separated by commas',
);

/** The settings of every process that runs maps: workers and the local commands. */
export const MAP_SETTINGS = {
  /** Networks that maps and webhooks may reach besides the public internet. */
  allowNetworks: ['MAPMILL_ALLOW_NETWORKS', defineList(networkSchema)],
  /** The path of a Chromium or Chrome executable. By default, PATH is searched. */
  browserPath: ['MAPMILL_BROWSER_PATH', z.string().optional()],
  /**
   * `preferred` falls back to running Chromium without its sandbox if the sandbox is unavailable.
   */
  browserSandbox: [
    'MAPMILL_BROWSER_SANDBOX',
    z.enum(['required', 'preferred', 'off']).default('required'),
  ],
} as const satisfies Record<string, Setting>;
