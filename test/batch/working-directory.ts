// A working directory and sites for `mapmill batch`. Each is removed when its test ends.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { onTestFinished } from 'vitest';
import { createTempDirectory, startCli } from '../support/cli.ts';
import { buildSiteWithSitemap, startSite, buildUrlset } from '../support/site.ts';

export function createWorkingDirectory(env = {}) {
  const directory = createTempDirectory();
  onTestFinished(directory.remove);
  const path = (file) => join(directory.path, file);
  const read = (file) => readFileSync(path(file), 'utf8');

  function start(...args) {
    const started = startCli(args, { cwd: directory.path, env });
    onTestFinished(() => void started.child.kill('SIGKILL'));
    return started;
  }
  const startBatch = (...flags) => start('batch', 'list.txt', '--out', 'out', ...flags);

  return {
    path,
    read,
    startBatch,
    run: (...args) => start(...args).exited,
    batch: (...flags) => startBatch(...flags).exited,
    write: (file, text) => writeFileSync(path(file), text),
    list: (sites) =>
      writeFileSync(path('list.txt'), sites.map((site) => site.origin ?? site).join('\n')),
    json: (file) => JSON.parse(read(file)),
    csv: (file = 'out/summary.csv') => parse(read(file), { columns: true }),
    files: (name) => (existsSync(path(name)) ? readdirSync(path(name)) : []),
    /** The origins of the sites that a resumed batch will not map again. */
    finished() {
      const journal = 'out/.mapmill-batch/journal.ndjson';
      const text = existsSync(path(journal)) ? read(journal) : '';
      return Array.from(
        text.matchAll(/"outcome","site":"([^"]+)".*\}$/gm),
        ([, key]) => `http://${key}`,
      );
    },
  };
}

/** `sitemap` is a list of entries, or a route. */
export async function startSiteWithSitemap(sitemap) {
  const route = Array.isArray(sitemap) ? buildUrlset(sitemap) : sitemap;
  const site = await startSite((origin) => buildSiteWithSitemap(origin, route));
  onTestFinished(site.close);
  return site;
}

/** Sends one response to every request. The port stays bound, so no other test can reuse it. */
export function setCatchAllRoute(site, route) {
  site.routes = new Proxy({}, { get: () => route });
  return site;
}

export const closeSocket = (request) => request.socket.destroy();
