import { SCOPES } from '@mapmill/contracts';
import { Option, type Command } from 'commander';
import type { KeyFlags } from './keys.ts';
import type { WorkspaceFlags } from './workspaces.ts';

const DATABASE_NOTE =
  '\nConnects directly to the database (DATABASE_URL or MAPMILL_DATA_DIR); no server is required.';

const importKeys = () => import('./keys.ts');
const importWorkspaces = () => import('./workspaces.ts');
const importCredits = () => import('./credits.ts');

const createJsonOption = (): Option => new Option('--json', 'print JSON');
const createWorkspaceOption = (): Option =>
  new Option('--workspace <name>', "a workspace's name or id").default('default');

export function addAdminCommands(program: Command): void {
  addKeyCommands(program);
  addWorkspaceCommands(program);

  program
    .command('pause')
    .description('stop admitting and starting runs; active runs finish')
    .addHelpText('after', DATABASE_NOTE)
    .action(async () => (await import('./pause.ts')).setPaused(true));
  program
    .command('resume')
    .description('admit and start runs again after a pause')
    .addHelpText('after', DATABASE_NOTE)
    .action(async () => (await import('./pause.ts')).setPaused(false));
}

function addKeyCommands(program: Command): void {
  const command = program
    .command('keys')
    .description('create, list and revoke API keys')
    .addHelpText('after', DATABASE_NOTE);

  command
    .command('create')
    .description('create a key and print it, once')
    .option('--name <name>', 'a label for the key', 'Command-line key')
    .option('--scopes <list>', `comma-separated, from: ${SCOPES.join(', ')} (default: all)`)
    .addOption(createWorkspaceOption())
    .addOption(createJsonOption())
    .action(async (flags: KeyFlags) => (await importKeys()).createKeyCommand(flags));
  command
    .command('list')
    .description("list a workspace's keys")
    .addOption(createWorkspaceOption())
    .addOption(createJsonOption())
    .action(async (flags: KeyFlags) => (await importKeys()).listKeysCommand(flags));
  command
    .command('revoke <id>')
    .description('revoke a key, and end its dashboard sessions')
    .action(async (id: string) => (await importKeys()).revokeKeyCommand(id));
}

function addWorkspaceCommands(program: Command): void {
  const command = program
    .command('workspaces')
    .description('create and configure workspaces, and grant them credits')
    .addHelpText('after', DATABASE_NOTE);
  const withSettings = (subcommand: Command): Command =>
    subcommand
      .option('--concurrency <n>', 'maximum concurrent runs, or "default" for the server setting')
      .option('--proxy-plan <name>', 'the default proxy plan for runs')
      .addOption(createJsonOption());

  command
    .command('list')
    .description('list the workspaces')
    .addOption(createJsonOption())
    .action(async (flags: WorkspaceFlags) =>
      (await importWorkspaces()).listWorkspacesCommand(flags),
    );
  withSettings(command.command('create <name>'))
    .description('create a workspace')
    .action(async (name: string, flags: WorkspaceFlags) =>
      (await importWorkspaces()).createWorkspaceCommand(name, flags),
    );
  withSettings(command.command('set <workspace>'))
    .description('change a workspace')
    .option('--unmetered', 'stop charging runs to its balance, until the next grant')
    .option('--new-webhook-secret', 'replace the secret that signs its webhooks')
    .action(async (name: string, flags: WorkspaceFlags) =>
      (await importWorkspaces()).updateWorkspaceCommand(name, flags),
    );
  command
    .command('grant <workspace> <credits>')
    .description(
      'add credits (a negative amount subtracts), and start charging runs to the balance',
    )
    .option('--note <text>', 'a note for the ledger entry')
    .action(async (name: string, amount: string, flags: { note?: string }) =>
      (await importCredits()).grantCreditsCommand(name, amount, flags.note),
    );
  command
    .command('credits <workspace>')
    .description('show the balance, usage and ledger')
    .option('--page <n>', 'a page of the ledger, newest first')
    .option('--limit <n>', 'entries per page')
    .addOption(createJsonOption())
    .action(async (name: string, flags: { page?: string; limit?: string; json?: boolean }) =>
      (await importCredits()).showCreditsCommand(name, flags),
    );
}
