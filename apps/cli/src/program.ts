import { VERSION } from '@mapmill/contracts';
import { Command } from 'commander';
import { addAdminCommands } from './admin/command.ts';
import { addAuditCommand } from './audit/command.ts';
import { addBackupCommands } from './backup/command.ts';
import { addBatchCommand } from './batch/command.ts';
import { addCheckCommand } from './check/command.ts';
import { addDiffCommand } from './diff/command.ts';
import { addMapCommand } from './map/command.ts';
import { addMcpCommand } from './mcp/command.ts';
import { addMonitorsCommands } from './monitors/command.ts';
import { addRunsCommands } from './runs/command.ts';
import { addServerCommands } from './server/command.ts';

/** Declares every command. A command.ts has only flags, and imports its action when it is called. */
export function createProgram(): Command {
  const program = new Command('mapmill')
    .description('List, audit and monitor the URLs of websites.')
    .version(VERSION)
    .showHelpAfterError('Add --help for usage.')
    .exitOverride();

  addMapCommand(program);
  addBatchCommand(program);
  addDiffCommand(program);
  addAuditCommand(program);
  addCheckCommand(program);
  addRunsCommands(program);
  addMonitorsCommands(program);
  addMcpCommand(program);
  addServerCommands(program);
  addAdminCommands(program);
  addBackupCommands(program);

  return program;
}
