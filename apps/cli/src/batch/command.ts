import { Option, type Command } from 'commander';
import { scheduleForcedExit } from '../map/exit.ts';
import { addMapFlags, parsePositiveInteger } from '../map/flags.ts';
import { createApiKeyOption, parseOutcomeList } from '../runs/flags.ts';
import type { BatchFlags } from './flags.ts';

const MORE_HELP = `
Examples:
  mapmill batch sites.csv --out maps
  mapmill batch sites.csv --out maps --refresh
  mapmill batch sites.csv --out maps --retry-failed
  mapmill batch sites.csv --out maps --server http://127.0.0.1:3000

DIR gets summary.csv, urls.csv and sites/<site>.json. After an interruption, the
same command resumes. The exit code is 0 once every site is reported (even if
some failed), 1 if none could be mapped or the batch had to stop, 2 for a usage
error and 130 after Ctrl-C.`;

export function addBatchCommand(program: Command): void {
  const server = new Option(
    '--server [url]',
    'map on a mapmill server (without a URL: MAPMILL_URL)',
  );
  const refresh = new Option(
    '--refresh',
    'map a finished directory again, and report what changed',
  );
  const command = program
    .command('batch')
    .summary('map every site in a list or CSV file')
    .description('Map every site in a list or CSV file, and save a result for each.')
    .argument('<file>', 'one site per line, or a CSV file; - is standard input')
    .requiredOption('--out <dir>', 'the directory for the results')
    .option('--column <name|number>', 'the column of site URLs (default: detected)')
    .addOption(refresh.conflicts(['retryFailed', 'retry']))
    .option('--retry-failed', 'retry sites that failed, or were truncated by an error or timeout')
    .option(
      '--retry <statuses>',
      'retry the sites with these statuses, such as truncated,empty',
      parseOutcomeList,
    )
    .option('--dry-run', 'print the sites in the file without mapping them')
    .option(
      '--concurrency <n>',
      'sites to map concurrently (default: adaptive, up to 512)',
      parsePositiveInteger,
    )
    .addOption(server.conflicts(['concurrency', 'proxy', 'browserEndpoint']))
    .addOption(createApiKeyOption())
    .option('--name <text>', "the batch's name on the server (default: the file's name)");

  addMapFlags(command)
    .addHelpText('after', MORE_HELP)
    .action(async (file: string, flags: BatchFlags) => {
      const { runBatch } = await import('./run-batch.ts');
      await runBatch(file, flags).finally(scheduleForcedExit);
    });
}
