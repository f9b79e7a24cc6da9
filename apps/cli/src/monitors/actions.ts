import { formatPrintableJson } from '@mapmill/results';
import { UsageError } from '../failure.ts';
import { readMapOptions } from '../map/options.ts';
import { writeToStdout } from '../map/stdout.ts';
import { createClient } from '../runs/client.ts';
import type { RunsFlags } from '../runs/flags.ts';
import { isJsonOutput } from '../runs/run-text.ts';
import type { ChangesFlags, MonitorFlags, PageFlags, UpdateFlags } from './flags.ts';
import {
  formatChanges,
  formatCheckList,
  formatCheck,
  formatMonitorList,
  formatMonitor,
  formatUnconfirmedPages,
} from './monitor-text.ts';

export async function createMonitor(urlArguments: string[], flags: MonitorFlags): Promise<void> {
  const { urls, ...fields } = await buildMonitorFields(urlArguments, flags);
  if (!urls) throw new UsageError('Name the sites to monitor, or a file of them with --list.');
  const schedule = { cron: flags.cron ?? '', timezone: flags.timezone };
  const monitor = await createClient(flags).monitors.create({ ...fields, urls, schedule });
  await printOutput(flags, monitor, formatMonitor);
}

/**
 * Sends only the fields that the flags change. The API replaces `schedule` and `config` entirely,
 * so their flags are merged into the current values.
 */
export async function updateMonitor(
  id: string,
  urlArguments: string[],
  flags: UpdateFlags,
): Promise<void> {
  const { monitors } = createClient(flags);
  const current = await monitors.get(id);
  const fields = await buildMonitorFields(urlArguments, flags, current.config.headers);
  const { cron = current.schedule.cron, timezone = current.schedule.timezone } = flags;
  // Omitted if false, so that `followLinks` or `checkPages` enables it, as in a new monitor.
  const respectRobotsTxt = current.config.respectRobotsTxt || undefined;
  const isPageOption = (name: string): boolean => name === 'followLinks' || name === 'checkPages';
  const optionNames = Object.keys(fields.config);
  const defaults = optionNames.some(isPageOption) ? { respectRobotsTxt } : {};
  const monitor = await monitors.update(id, {
    ...fields,
    add_urls: flags.addSite,
    remove_urls: flags.removeSite,
    config:
      optionNames.length > 0 ? { ...current.config, ...defaults, ...fields.config } : undefined,
    schedule: (flags.cron ?? flags.timezone) === undefined ? undefined : { cron, timezone },
  });
  await printOutput(flags, monitor, formatMonitor);
}

export async function listMonitors({ limit, page, ...flags }: PageFlags): Promise<void> {
  await printOutput(
    flags,
    await createClient(flags).monitors.list({ limit, page }),
    formatMonitorList,
  );
}

export async function getMonitor(id: string, flags: RunsFlags): Promise<void> {
  await printOutput(flags, await createClient(flags).monitors.get(id), formatMonitor);
}

export async function setPaused(id: string, paused: boolean, flags: RunsFlags): Promise<void> {
  await printOutput(
    flags,
    await createClient(flags).monitors.update(id, { paused }),
    formatMonitor,
  );
}

export async function deleteMonitor(id: string, flags: RunsFlags): Promise<void> {
  await printOutput(flags, await createClient(flags).monitors.delete(id), () => `Deleted ${id}.\n`);
}

export async function startCheck(id: string, flags: RunsFlags & { wait?: boolean }): Promise<void> {
  const { monitors } = createClient(flags);
  const started = await monitors.check(id);
  const latest = flags.wait ? await monitors.waitForCheck(id, started.id) : started;
  await printOutput(flags, latest, formatCheck);
  if (latest.status === 'failed' || latest.status === 'cancelled') process.exitCode = 1;
}

export async function listChecks(id: string, { limit, page, ...flags }: PageFlags): Promise<void> {
  await printOutput(
    flags,
    await createClient(flags).monitors.checks(id, { limit, page }),
    formatCheckList,
  );
}

export async function listChanges(
  id: string,
  { after, limit, site, check, format, ...flags }: ChangesFlags,
): Promise<void> {
  const { monitors } = createClient(flags);
  const query = { after, limit, site, check_id: check };
  if (format !== 'csv')
    return printOutput({ format }, await monitors.changes(id, query), formatChanges);
  const { body } = await monitors.exportChanges(id, query);
  await writeToStdout(body?.pipeThrough(new TextDecoderStream()) ?? []);
}

export async function listUnconfirmed(id: string, flags: RunsFlags): Promise<void> {
  const response = await createClient(flags).monitors.unconfirmed(id);
  await printOutput(flags, response, formatUnconfirmedPages);
}

/** Builds the request fields other than `schedule`. The server validates them. */
async function buildMonitorFields(
  urlArguments: string[],
  flags: MonitorFlags,
  currentHeaders?: Record<string, string>,
) {
  if (flags.proxy || flags.browserEndpoint) {
    throw new UsageError(
      '--proxy and --browser-endpoint are for local maps. Choose a proxy plan with --config.',
    );
  }
  const urls = [...urlArguments, ...(await readListedSites(flags))];
  const { name, webhook } = flags;
  return {
    name,
    urls: urls.length > 0 ? urls : undefined,
    config: await readMapOptions(flags, currentHeaders),
    webhook: typeof webhook === 'string' ? { url: webhook } : webhook === false ? null : undefined,
  };
}

async function readListedSites({ list: path, column }: MonitorFlags): Promise<string[]> {
  if (path === undefined) return [];
  const { describeList, readSiteList } = await import('../batch/read-list.ts');
  const siteList = await readSiteList(path, column);
  describeList(siteList, ['heading', 'comment', 'invalid']);
  return siteList.sites.map((site) => site.typedWithCredentials);
}

async function printOutput<Body extends object>(
  flags: RunsFlags,
  response: Body,
  toText: (response: Body) => string,
): Promise<void> {
  await writeToStdout([
    isJsonOutput(flags) ? `${formatPrintableJson(response, 2)}\n` : toText(response),
  ]);
}
