import type { Command } from 'commander';
import { scheduleForcedExit } from '../map/exit.ts';
import { addMapFlags, type MapFlags } from '../map/flags.ts';
import { addStateFlag, type StateFlag } from '../map/state-flag.ts';
import { addReportFlags, type ReportFlags } from './flags.ts';

/** Hidden from the help, because `AUDIT_OPTIONS` overrides them. */
const IMPLIED_FLAGS = new Set(['--follow-links', '--check-pages']);

const MORE_HELP = `
Examples:
  mapmill audit example.com
  mapmill audit example.com --format csv > findings.csv
  mapmill audit localhost:3000 --host-alias example.com --baseline known.json --fail-on error

The exit code is 0 for an audit, whatever it finds, 1 for a rule of --fail-on or
a site of which no page could be read, and 2 for a usage error. Ctrl-C reports what
was found so far.`;

export function addAuditCommand(program: Command): void {
  const command = program
    .command('audit')
    .summary("find errors in a site's sitemaps and links")
    .description('Fetch every page of a site, and report errors in its sitemaps and links.')
    .argument('<url>', 'the site; https:// is optional');

  addStateFlag(addMapFlags(addReportFlags(command)))
    .addHelpText('after', MORE_HELP)
    .action(async (url: string, flags: MapFlags & ReportFlags & StateFlag) => {
      const { auditSite } = await import('./audit-site.ts');
      await auditSite(url, flags).finally(scheduleForcedExit);
    });
  for (const option of command.options) option.hideHelp(IMPLIED_FLAGS.has(option.long ?? ''));
}
