// Serves many small sites, each on a separate loopback address, until the parent exits.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createFileHandler, buildSiteFiles } from '../site/site-files.ts';
import type { SiteShape } from '../site/site-shape.ts';

process.on('disconnect', () => process.exit());
const [{ shape, count }] = (await once(process, 'message')) as [
  { shape: SiteShape; count: number },
];

const origins: string[] = [];
for (let index = 0; index < count; index += 1) {
  const host = `127.0.${1 + Math.floor(index / 250)}.${1 + (index % 250)}`;
  const server = createServer();
  await once(server.listen(0, host), 'listening');
  const origin = `http://${host}:${(server.address() as AddressInfo).port}`;
  server.on('request', createFileHandler(buildSiteFiles(shape, origin), shape.latencyMs));
  origins.push(origin);
}
process.send?.(origins);
