import type { Command } from 'commander';
import { addMapFlags, type MapFlags } from '../map/flags.ts';
import type { RunsFlags, ServerFlags } from '../runs/flags.ts';

export interface MonitorFlags extends RunsFlags, MapFlags {
  cron?: string;
  timezone?: string;
  name?: string;
  /** False with `--no-webhook`. */
  webhook?: string | false;
  list?: string;
  column?: string;
}

export interface UpdateFlags extends MonitorFlags {
  addSite?: string[];
  removeSite?: string[];
}

export interface PageFlags extends RunsFlags {
  limit?: number;
  page?: number;
}

export interface ChangesFlags extends ServerFlags {
  format?: RunsFlags['format'] | 'csv';
  site?: string;
  check?: string;
  after?: string;
  limit?: number;
}

/** Declares `MonitorFlags`, except `--cron`. */
export function addMonitorFlags(command: Command): Command {
  return addMapFlags(
    command
      .option('--timezone <zone>', "the schedule's time zone, such as Europe/Berlin (default: UTC)")
      .option('--name <name>', 'a display name')
      .option('--webhook <url>', 'post an event here when something changes or fails')
      .option('--list <file>', 'read the sites from a text or CSV file')
      .option('--column <name>', 'the column of site URLs in the --list file'),
  );
}
