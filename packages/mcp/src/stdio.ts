import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { createMcpServer, type ServerOptions } from './server.ts';

/** Serves one client on standard input and output. Its calls are aborted when the input ends. */
export function serveMcpOverStdio(options: ServerOptions): void {
  serveStdio(() => createMcpServer(options), { onerror: options.onFault });
}
