import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startListedSite } from '../../api/support.ts';
import { getCleanEnvironment, ROOT, createTempDirectory } from '../../support/cli.ts';
import { API_KEY, createApiClient, waitUntil, SERVER_ENV } from '../../support/server.ts';
import { buildPageUrls } from '../../support/site.ts';

const INSTALL_TIMEOUT_MS = 15 * 60_000;

// The variables that `npm run` exports would make the inner npm act on this checkout.
const env = Object.fromEntries(
  Object.entries(getCleanEnvironment()).filter(
    ([name]) => !/^(?:npm_(?!config_(?:registry|userconfig))|INIT_CWD)/.test(name),
  ),
);

async function run(cwd, program, ...args) {
  return (await promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 26 })).stdout;
}

const PROGRAM = `
import { CrawlerClient, MapmillClient, MapmillError, type Link, type Run } from 'mapmill';
import { MapmillError as SdkError } from 'mapmill/sdk';

const [site = '', baseUrl = '', apiKey = ''] = process.argv.slice(2);
const local: Link[] = (await new CrawlerClient({ allowNetworks: ['127.0.0.0/8'] }).map(site)).links;
const client = new MapmillClient({ baseUrl, apiKey });
const run: Run = await client.runs.wait((await client.map({ url: site, config: { limit: 9 } })).id);
// @ts-expect-error Fails unless the types are more specific than \`any\`.
void (() => client.map({ url: site, config: { limit: 'many' } }));
console.log(JSON.stringify([local, run.result_data?.links, MapmillError === SdkError]));
`;

const SOURCES = {
  async 'npm pack'(directory) {
    // `npm test` has built dist/, and a second build would replace it while other tests run it.
    const name = await run(
      ROOT,
      'npm',
      'pack',
      '--silent',
      '--ignore-scripts',
      '--pack-destination',
      directory,
    );
    return join(directory, name.trim().split('\n').at(-1));
  },
  'a git URL': () => `git+file://${ROOT}`,
};

describe.each(Object.keys(SOURCES))('installed from %s', (source) => {
  let directory, project, site;

  beforeAll(async () => {
    directory = createTempDirectory();
    project = join(directory.path, 'project');
    mkdirSync(project);
    writeFileSync(join(project, 'package.json'), '{ "type": "module", "private": true }');
    const from = await SOURCES[source](directory.path);
    await run(
      project,
      'npm',
      'install',
      '--no-audit',
      '--no-fund',
      '--prefer-offline',
      '--allow-git=root',
      from,
      '@types/node@26',
    );
    site = await startListedSite(3);
  }, INSTALL_TIMEOUT_MS);

  afterAll(async () => {
    await site?.close();
    directory.remove();
  });

  test('the command maps a site', async () => {
    const output = await run(
      project,
      'node_modules/.bin/mapmill',
      'map',
      site.origin,
      '--format=markdown',
    );
    expect(output.trimEnd().split('\n')).toEqual(buildPageUrls(site.origin, 3));
  });

  test('the server migrates and serves its dashboard, and both clients work with their types', async () => {
    const server = spawn('node_modules/.bin/mapmill', ['serve'], {
      cwd: project,
      env: { ...env, ...SERVER_ENV },
    });
    let output = '';
    for (const stream of [server.stdout, server.stderr])
      stream.on('data', (text) => (output += text));
    const closed = once(server, 'close');
    onTestFinished(async () => {
      server.kill();
      await closed;
    });
    const [, origin] = await waitUntil(() => {
      if (server.exitCode !== null) throw new Error(output);
      return /is running at (\S+)/.exec(output);
    });

    const { get } = createApiClient(origin);
    const [, script] = /src="(\/assets\/[^"]+)"/.exec((await get(`${origin}/`)).text);
    expect((await get(origin + script)).headers.get('content-type')).toMatch(/javascript/);

    writeFileSync(join(project, 'program.ts'), PROGRAM);
    const options = '--strict --module nodenext --target es2025 --types node'.split(' ');
    await run(project, join(ROOT, 'node_modules/.bin/tsc'), ...options, 'program.ts');
    const stdout = await run(project, process.execPath, 'program.js', site.origin, origin, API_KEY);
    const links = buildPageUrls(site.origin, 3).map((url) => ({ url, source: 'sitemap' }));
    expect(JSON.parse(stdout)).toEqual([links, links, true]);
  });
});
