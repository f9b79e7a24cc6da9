import type { Command } from 'commander';
import { addRequestFlags } from '../map/flags.ts';
import { createDiffFormatOption, type DiffFlags } from './flags.ts';

const MORE_HELP = `
Each file is the output of mapmill map, mapmill batch, mapmill runs get or an
export. Without --verify no request is made: a missing page is removed only if a
JSON map shows that it left a sitemap or is dead, and is otherwise unconfirmed.
--ignore-host does not follow redirects, so it reports a page that moved as
removed. To verify a migration, use mapmill check --rewrite-origin.
The exit code is 0 whether or not anything changed.`;

export function addDiffCommand(program: Command): void {
  const command = program
    .command('diff')
    .summary('show what changed between two saved maps')
    .description('Show the URLs that were added, removed or changed between two maps.')
    .argument('<previous>', 'the previous map')
    .argument('<current>', 'the current map; - is standard input')
    .addOption(createDiffFormatOption())
    .option('--ignore-host', 'match pages by path, to compare copies of a site on different hosts')
    .option(
      '--verify',
      'request each missing page, to see whether it is removed, moved or unlisted',
    )
    .option('--proxy <url>', 'an HTTP proxy for --verify (default: HTTPS_PROXY, HTTP_PROXY)');
  addRequestFlags(command)
    .addHelpText('after', MORE_HELP)
    .action(async (previous: string, current: string, flags: DiffFlags) => {
      const { diffFiles } = await import('./diff-files.ts');
      await diffFiles(previous, current, flags);
    });
}
