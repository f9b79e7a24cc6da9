import type { Command } from 'commander';

const SETTINGS_HELP = `
Settings come from the environment, such as MAPMILL_PORT (3000), MAPMILL_DATA_DIR (.mapmill),
DATABASE_URL and REDIS_URL. docs/configuration.md lists them all.`;

export function addServerCommands(program: Command): void {
  program
    .command('serve')
    .description('run the API, the dashboard and a worker together')
    .addHelpText('after', SETTINGS_HELP)
    .action(async () => (await import('./serve.ts')).serve({ withWorker: true }));

  program
    .command('api')
    .description('run the API and the dashboard, without a worker')
    .addHelpText('after', SETTINGS_HELP)
    .action(async () => (await import('./serve.ts')).serve({ withWorker: false }));

  program
    .command('worker')
    .description('run a worker, which maps the queued runs and delivers webhooks')
    .addHelpText('after', SETTINGS_HELP)
    .action(async () => (await import('./run-worker.ts')).runWorker());

  program
    .command('migrate')
    .description("create the database's tables, or bring them up to date")
    .action(async () => (await import('../admin/database.ts')).migrate());
}
