import { Option, type Command } from 'commander';
import { parsePositiveInteger } from '../map/flags.ts';
import { addRunsFlags, addServerFlags, type RunsFlags } from '../runs/flags.ts';
import {
  addMonitorFlags,
  type ChangesFlags,
  type MonitorFlags,
  type PageFlags,
  type UpdateFlags,
} from './flags.ts';

const CRON_FLAG = ['--cron <expression>', 'when to check, such as "0 6 * * *" or @hourly'] as const;

export function addMonitorsCommands(program: Command): void {
  const monitors = program
    .command('monitors')
    .description('have a server map sites on a schedule, and read what changed');
  const importActions = () => import('./actions.ts');
  const addSubcommand = (usage: string, description: string): Command =>
    addRunsFlags(monitors.command(usage).description(description));
  const addListCommand = (usage: string, description: string): Command =>
    addSubcommand(usage, description)
      .option('--limit <n>', 'rows per page, up to 1000 (default: 20)', parsePositiveInteger)
      .option('--page <n>', 'page number (default: 1)', parsePositiveInteger);

  addMonitorFlags(
    addSubcommand('create [url...]', 'create a monitor').requiredOption(...CRON_FLAG),
  ).action(async (urls: string[], flags: MonitorFlags) =>
    (await importActions()).createMonitor(urls, flags),
  );

  addListCommand('list', 'list monitors, newest first').action(async (flags: PageFlags) =>
    (await importActions()).listMonitors(flags),
  );

  addSubcommand('get <id>', 'show a monitor and the state of its sites').action(
    async (id: string, flags: RunsFlags) => (await importActions()).getMonitor(id, flags),
  );

  addMonitorFlags(
    addSubcommand('update <id> [url...]', 'update the specified fields').option(...CRON_FLAG),
  )
    .option('--no-webhook', 'stop posting events')
    .option('--add-site <url...>', 'add sites and keep the others')
    .option('--remove-site <url...>', 'remove sites and keep the others')
    .action(async (id: string, urls: string[], flags: UpdateFlags) =>
      (await importActions()).updateMonitor(id, urls, flags),
    );

  addSubcommand('pause <id>', 'stop the scheduled checks').action(
    async (id: string, flags: RunsFlags) => (await importActions()).setPaused(id, true, flags),
  );

  addSubcommand('resume <id>', 'start the scheduled checks again').action(
    async (id: string, flags: RunsFlags) => (await importActions()).setPaused(id, false, flags),
  );

  addSubcommand('delete <id>', 'delete a monitor with its feed, its checks and their runs').action(
    async (id: string, flags: RunsFlags) => (await importActions()).deleteMonitor(id, flags),
  );

  addSubcommand('check <id>', 'start a check now; exit 1 if it fails or is cancelled')
    .option('--wait', 'wait until the check has ended')
    .action(async (id: string, flags: RunsFlags) => (await importActions()).startCheck(id, flags));

  addListCommand('checks <id>', "list a monitor's checks, newest first").action(
    async (id: string, flags: PageFlags) => (await importActions()).listChecks(id, flags),
  );

  const format = new Option('--format <format>', 'default: table on a terminal, else json');
  addServerFlags(
    monitors.command('changes <id>').description("read a monitor's feed, oldest first"),
  )
    .addOption(format.choices(['table', 'json', 'csv']))
    .option('--site <url>', 'only the changes of this site')
    .option('--check <id>', 'only the changes that this check reported')
    .option('--after <cursor>', 'continue from the cursor that a previous call printed')
    .option(
      '--limit <n>',
      'maximum number of changes, up to 10000 (default: 1000, or all for csv)',
      parsePositiveInteger,
    )
    .action(async (id: string, flags: ChangesFlags) =>
      (await importActions()).listChanges(id, flags),
    );
  addSubcommand('unconfirmed <id>', 'list the pages that may have been removed').action(
    async (id: string, flags: RunsFlags) => (await importActions()).listUnconfirmed(id, flags),
  );
}
