import type { Command } from 'commander';

export function addMcpCommand(program: Command): void {
  program
    .command('mcp')
    .description('serve the MCP tools on standard input and output, with no server')
    .action(async () => (await import('./serve-mcp.ts')).serveMcp());
}
