import type { Command } from 'commander';

const NOTE = '\nUses the database at DATABASE_URL or in MAPMILL_DATA_DIR.';

export function addBackupCommands(program: Command): void {
  program
    .command('backup')
    .description('write all data to one file, with or without a running server')
    .argument('[file]', 'the file to write, or - for standard output', '-')
    .addHelpText('after', NOTE)
    .action(async (file: string) => (await import('./backup.ts')).runBackup(file));

  program
    .command('restore')
    .description('load a backup into an empty database, embedded or Postgres')
    .argument('[file]', 'the backup, or - for standard input', '-')
    .addHelpText('after', NOTE)
    .action(async (file: string) => (await import('./restore.ts')).restore(file));
}
