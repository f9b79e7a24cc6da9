import { RUN_STATUSES } from '@mapmill/contracts';
import { Option, type Command } from 'commander';
import { addReportFlags, type ReportFlags } from '../audit/flags.ts';
import { createDiffFormatOption, type DiffFlags } from '../diff/flags.ts';
import { addRequestFlags, parsePositiveInteger } from '../map/flags.ts';
import {
  addRunsFlags,
  addServerFlags,
  parseOutcomeList,
  type Change,
  type ChangeFlags,
  type ExportFlags,
  type GetFlags,
  type ListFlags,
  type ServerFlags,
} from './flags.ts';

export function addRunsCommands(program: Command): void {
  const runs = program.command('runs').description("list and manage a server's runs and batches");
  addReadCommands(runs);
  addRunsFlags(runs.command('stop').description('end runs early, and keep their links'))
    .argument('<id...>')
    .action(createChangeAction('stop'));
  addChangeCommand(runs, 'cancel', 'end runs, discard their links and refund them');
  addRequestFlags(
    addChangeCommand(runs, 'retry', 'start new runs with the URLs and options of ended ones'),
  )
    .option(
      '--outcome <list>',
      'with --batch: the runs to retry (default: failed)',
      parseOutcomeList,
    )
    .addOption(
      new Option('--resume', 'continue a truncated crawl from its checkpoint').conflicts('batch'),
    )
    .option('--limit <n>', 'a new limit on URLs', parsePositiveInteger)
    .option('--config <json|@file>', 'other options to change');
  addChangeCommand(runs, 'delete', 'delete ended runs, with their links');
}

function addReadCommands(runs: Command): void {
  const importActions = () => import('./read-runs.ts');

  addRunsFlags(runs.command('list').description('list runs, newest first'))
    .addOption(new Option('--status <status>', 'only runs in this state').choices(RUN_STATUSES))
    .option(
      '--outcome <list>',
      'only runs with these outcomes, such as failed,empty',
      parseOutcomeList,
    )
    .option('--search <text>', 'only runs whose URL contains this text')
    .option('--batch <id>', 'only the runs of this batch')
    .option('--limit <n>', 'runs per page, up to 1000 (default: 20)', parsePositiveInteger)
    .option('--page <n>', 'page number (default: 1)', parsePositiveInteger)
    .action(async (flags: ListFlags) => (await importActions()).listRuns(flags));

  addRunsFlags(runs.command('get').description('show a run; as JSON, with its complete result'))
    .argument('<id>')
    .option('--wait', 'wait until the run has ended, and exit 1 unless it completed')
    .option('--no-links', 'leave the links out of the JSON')
    .action(async (id: string, flags: GetFlags) => (await importActions()).getRun(id, flags));

  const exportFormat = new Option('--format <format>', 'json and sitemap are for one run only');
  addServerFlags(runs.command('export').description('print every link of a run or a batch'))
    .argument('[id]')
    .option('--batch <id>', "this batch's links, each with its site")
    .addOption(exportFormat.choices(['csv', 'ndjson', 'txt', 'json', 'sitemap']).default('csv'))
    .action(async (id: string | undefined, flags: ExportFlags) =>
      (await importActions()).exportLinks(id, flags),
    );

  addServerFlags(runs.command('diff').description('show what changed since a previous run'))
    .argument('<id>')
    .option('--against <id>', 'the previous run (default: the last of the same URL and options)')
    .addOption(createDiffFormatOption())
    .action(async (id: string, flags: ServerFlags & DiffFlags & { against?: string }) =>
      (await importActions()).diffRun(id, flags),
    );

  addReportFlags(addServerFlags(runs.command('audit').description("show a run's audit findings")))
    .argument('<id>')
    .action(async (id: string, flags: ServerFlags & ReportFlags) =>
      (await importActions()).auditRun(id, flags),
    );
}

function addChangeCommand(runs: Command, change: Change, description: string): Command {
  return addRunsFlags(runs.command(change).description(description))
    .argument('[id...]')
    .option('--batch <id>', `${change} this batch, instead of single runs`)
    .action(createChangeAction(change));
}

function createChangeAction(change: Change) {
  return async (ids: string[], flags: ChangeFlags): Promise<void> => {
    const { applyToRuns } = await import('./change-runs.ts');
    await applyToRuns(change, ids, flags);
  };
}
