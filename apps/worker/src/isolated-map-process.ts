// The entry point of the child process that runs a map's last attempt. It has no database access.
import { EventEmitter, once } from 'node:events';
import { MapmillError } from '@mapmill/contracts';
import { CrawlerClient } from '@mapmill/crawler';
import { createIpcCoordinator } from './hosts/ipc-coordinator.ts';
import type { IsolatedCommand, IsolatedReport, IsolatedRequest } from './runs/isolated-maps.ts';

/** Emits each `IsolatedCommand` under its `type`. */
const commands = new EventEmitter();
const controller = new AbortController();
const hostCoordinator = createIpcCoordinator();

function report(message: IsolatedReport): void {
  process.send?.(message, () => {});
}

async function callParent(message: IsolatedReport, signal?: AbortSignal): Promise<IsolatedCommand> {
  report(message);
  const [reply] = (await once(commands, message.type, { signal })) as [IsolatedCommand];
  return reply;
}

async function* readChunks(): AsyncGenerator<Uint8Array> {
  for (;;) {
    const reply = await callParent({ type: 'read' });
    if (reply.type !== 'read' || !reply.chunk) return;
    yield reply.chunk;
  }
}

async function mapForParent(request: IsolatedRequest): Promise<void> {
  const { signal } = controller;
  const budget = { ...request.clientOptions.budget, hostCoordinator };
  const stream = new CrawlerClient({ ...request.clientOptions, budget }).links(request.seed, {
    ...request.options,
    signal,
    checkpoint: request.checkpoint && {
      ...request.checkpoint,
      chunks: readChunks(),
      async append(chunk) {
        await callParent({ type: 'append', chunk });
      },
    },
    onProgress: (progress) => report({ type: 'progress', progress }),
  });
  commands.on('stop', () => stream.stop());
  for await (const links of stream.batches()) await callParent({ type: 'links', links }, signal);
  report({ type: 'summary', summary: stream.summary });
}

function reportError(error: Error): void {
  if (controller.signal.aborted) return process.disconnect?.();
  const code = error instanceof MapmillError ? error.code : undefined;
  report({ type: 'error', code, message: error.message });
}

process.on('disconnect', () => process.exit());
// A service manager signals the entire process group; the parent decides when this process exits.
process.on('SIGTERM', () => {});

commands.on('start', (request: IsolatedRequest) => void mapForParent(request).catch(reportError));
commands.on('abort', () => controller.abort());
process.on('message', (command: IsolatedCommand) => commands.emit(command.type, command));
