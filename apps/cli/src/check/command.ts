import { Option, type Command } from 'commander';
import { scheduleForcedExit } from '../map/exit.ts';
import { addRequestFlags, collect, parsePositiveInteger } from '../map/flags.ts';
import { addStateFlag } from '../map/state-flag.ts';
import { CHECK_FORMATS, parseFailOn, type CheckFlags } from './flags.ts';

const MORE_HELP = `
Each row has one outcome: ok, redirect, dead, blocked, failed, disallowed,
invalid or unchecked.

Examples:
  mapmill check urls.txt
  mapmill check export.csv --column Address --format csv > checked.csv
  mapmill check old.json --rewrite-origin example.com=localhost:3000 --fail-on error

The exit code is 0 for a check, whatever it finds, 1 for a failure or an outcome
of --fail-on, 2 for a usage error and 130 after Ctrl-C, which lists the remaining
rows as unchecked.`;

export function addCheckCommand(program: Command): void {
  const format = new Option('--format <format>', '(default: text on a terminal, else json)');
  const command = program
    .command('check')
    .summary('request each URL of a list, and report its status')
    .description(
      'Request exactly the given URLs, on any hosts, and print one row for each, in order.',
    )
    .argument('<file>', 'a list, table, sitemap or saved map; - is standard input')
    .addOption(format.choices(CHECK_FORMATS))
    .option('--column <name|number>', "a table's column of URLs (default: detected)")
    .option(
      '--rewrite-origin <old=new>',
      'request the URLs of one origin from another; may be repeated',
      collect,
    )
    .option(
      '--fail-on <list>',
      'exit 1 for a row with one of these outcomes, separated by commas; error is all but ok and redirect',
      parseFailOn,
    );

  addStateFlag(addRequestFlags(command))
    .option(
      '--header-origin <origin>',
      'send the headers to this origin, if the list has several sites; may be repeated',
      collect,
    )
    .option('--user-agent <text>', 'the User-Agent header, for every host')
    .option('--timeout <ms>', 'timeout for each request (default: 30000)', parsePositiveInteger)
    .option('--deadline <ms>', 'timeout for the entire check (default: none)', parsePositiveInteger)
    .option('--proxy <url>', 'an HTTP proxy for every request (default: HTTPS_PROXY, HTTP_PROXY)')
    .addHelpText('after', MORE_HELP)
    .action(async (file: string, flags: CheckFlags) => {
      const { checkFile } = await import('./check-file.ts');
      await checkFile(file, flags).finally(scheduleForcedExit);
    });
}
