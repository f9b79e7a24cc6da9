import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createCertificate } from '../../test/support/tls.ts';
import type { AnyShape } from './site-shape.ts';

export interface SiteOptions {
  shape: AnyShape;
  /** One entry for each copy of the site. */
  servers: { host: string; tls?: { key: string; cert: string } }[];
}

export interface RunningSite {
  origin: string;
  /** The origins of all copies, including `origin`. */
  origins: string[];
  /** Environment variables that make a process trust the site's certificate. */
  env: Record<string, string>;
  /** Returns the peak number of concurrent connections since the last call. */
  takePeakConnections(): Promise<number>;
  stop(): void;
}

/** Serves a generated site from a separate process, so that its CPU time is not attributed to a client. */
export async function startSite(shape: AnyShape): Promise<RunningSite> {
  const directory = mkdtempDisposableSync(join(tmpdir(), 'mapmill-bench-'));
  const servers: SiteOptions['servers'] = Array.from(
    { length: 'copies' in shape ? (shape.copies ?? 1) : 1 },
    (_, index) => ({ host: `127.0.${Math.floor(index / 250)}.${1 + (index % 250)}` }),
  );
  const env = 'https' in shape && shape.https ? await addCertificates(servers, directory.path) : {};
  const child = fork(new URL('site-process.ts', import.meta.url));
  child.send({ shape, servers } satisfies SiteOptions);
  const [message] = (await Promise.race([
    once(child, 'message'),
    once(child, 'exit'),
  ])) as unknown[];
  const origins = Array.isArray(message) ? (message as string[]) : [];
  const [origin] = origins;
  if (!origin) throw new Error('site-process.ts exited before it reported its origins.');
  return {
    origin,
    origins,
    env,
    async takePeakConnections() {
      child.send('peak');
      const [peak] = (await once(child, 'message')) as [number];
      return peak;
    },
    stop() {
      child.kill();
      directory.remove();
    },
  };
}

/** Sets each server's `tls`, and returns the variables that make Node and OpenSSL trust the CA. */
async function addCertificates(
  servers: SiteOptions['servers'],
  directory: string,
): Promise<Record<string, string>> {
  const issuer = await createCertificate('mapmill benchmark authority');
  for (const server of servers) {
    const { key, cert } = await createCertificate(server.host, { issuer, hosts: [server.host] });
    server.tls = { key, cert };
  }
  const caFile = join(directory, 'authority.pem');
  writeFileSync(caFile, issuer.cert);
  return { NODE_EXTRA_CA_CERTS: caFile, SSL_CERT_FILE: caFile };
}
