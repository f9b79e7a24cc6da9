// Serves generated sites on loopback, until the parent process exits.
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { buildManualFiles } from './manual-files.ts';
import { buildSiteFiles, createFileHandler, type SiteFile } from './site-files.ts';
import type { SiteOptions } from './start-site.ts';
import { buildWikiFiles } from './wiki-files.ts';

process.on('disconnect', () => process.exit());
const [{ shape, servers }] = (await once(process, 'message')) as [SiteOptions];
const connections = { open: 0, peak: 0 };

async function buildFiles(origin: string): Promise<Map<string, SiteFile>> {
  if ('routes' in shape) return (await import('./app-files.ts')).buildAppFiles(shape);
  if ('chapters' in shape) return buildManualFiles(shape);
  return 'articles' in shape ? buildWikiFiles(shape, origin) : buildSiteFiles(shape, origin);
}

async function serve({ host, tls }: SiteOptions['servers'][number]): Promise<string> {
  const server = tls ? https.createServer(tls) : http.createServer();
  await once(server.listen({ port: 0, host, backlog: 4096 }), 'listening');
  const origin = `${tls ? 'https' : 'http'}://${host}:${(server.address() as AddressInfo).port}`;
  server.on('request', createFileHandler(await buildFiles(origin), shape.latencyMs));
  server.on('connection', (socket: Socket) => {
    connections.peak = Math.max(connections.peak, ++connections.open);
    socket.on('close', () => (connections.open -= 1));
  });
  return origin;
}

const origins: string[] = [];
for (const server of servers) origins.push(await serve(server));
process.send?.(origins);

process.on('message', () => {
  process.send?.(connections.peak);
  connections.peak = 0;
});
