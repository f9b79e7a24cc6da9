import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { at, linked, SITE, startWeb } from '../engine/web.ts';
import { createTempDirectory, runCli, startCli } from '../support/cli.ts';
import { createGate, startSite } from '../support/site.ts';

const PAGES = linked({ '/': ['/a'], '/a': ['/b'], '/b': ['/c'], '/c': [] });
const CRAWL = { followLinks: 'always', browserMode: 'never' };

function createStatePath() {
  const directory = createTempDirectory();
  onTestFinished(directory.remove);
  return join(directory.path, 'state');
}

async function startRuns(routes = PAGES) {
  const web = await startWeb(routes);
  const stateDirectory = createStatePath();
  function map(options = {}, url = SITE) {
    web.server.requests.length = 0;
    return web.client.map(url, { ...CRAWL, stateDirectory, ...options });
  }
  return { ...web, stateDirectory, map };
}

test('continues with higher limits, and replays a finished run', async () => {
  const { map, requested } = await startRuns();
  await map({ maxPages: 2, timeout: 60_000 });
  const { links } = await map();
  expect(requested()).toEqual(at('/b', '/c'));
  const onResume = vi.fn();
  expect((await map({ onResume })).links).toEqual(links);
  expect(requested()).toEqual([]);
  expect(onResume).toHaveBeenCalledExactlyOnceWith({
    startedAt: expect.any(String),
    wasFinished: true,
  });
});

test.each([
  [{}, 'http://other.test', 'belongs to http://site.test/, not http://other.test/'],
  [{ checkPages: true }, SITE, 'checkPages was false and is now true'],
  [{ headers: { authorization: 'SECRET-2' } }, SITE, 'headers differ'],
])('rejects a state directory for %j at %s, and keeps it usable', async (options, url, reason) => {
  const { map, requested, stateDirectory } = await startRuns();
  const headers = { authorization: 'SECRET-1' };
  await map({ headers });
  await expect(map({ headers, ...options }, url)).rejects.toMatchObject({
    code: 'INVALID_ATTRIBUTES',
    message: expect.stringContaining(reason),
  });
  await map({ headers });
  expect(requested()).toEqual([]);
  for (const name of readdirSync(stateDirectory)) {
    expect(readFileSync(join(stateDirectory, name), 'latin1')).not.toContain('SECRET');
  }
});

test('rejects a stateDirectory that is a file', async () => {
  const { map, stateDirectory } = await startRuns();
  writeFileSync(stateDirectory, 'text');
  await expect(map()).rejects.toThrow(/state directory .* cannot be used \(EEXIST/);
});

test('a truncated log loses only its last chunk, and later chunks are read', async () => {
  const { map, requested, stateDirectory } = await startRuns();
  await map({ maxPages: 2 });
  const { links } = await map();
  const path = join(stateDirectory, 'mapmill-downloads.log');
  truncateSync(path, statSync(path).size - 10);
  expect((await map()).links).toEqual(links);
  expect(requested()).toEqual(at('/b', '/c'));
  await map();
  expect(requested()).toEqual([]);
});

test('check continues from stateDirectory, and rejects another list', async () => {
  const gate = createGate(PAGES['/b'].body);
  const { client, server, requested, stateDirectory } = await startRuns({
    ...PAGES,
    '/b': gate.route,
  });
  const urls = at('/a', '/b');
  const stream = client.checkStream(urls, { stateDirectory });
  for await (const _row of stream) stream.stop();
  gate.open();
  const expected = await client.check(urls);
  server.requests.length = 0;
  expect(await client.check(urls, { stateDirectory })).toEqual(expected);
  expect(requested()).toContain(`${SITE}/b`);
  expect(requested()).not.toContain(`${SITE}/a`);
  await expect(client.check(at('/c'), { stateDirectory })).rejects.toThrow('a list of 2 URLs');
});

test('mapmill map --state-dir rejects a second process, and continues after kill -9', async () => {
  const gate = createGate(PAGES['/b'].body);
  const site = await startSite({ ...PAGES, '/b': gate.route });
  onTestFinished(site.close);
  const stateDirectory = createStatePath();
  const args = ['map', site.origin, '--follow-links', 'always', '--format', 'markdown'];
  args.push('--state-dir', stateDirectory);

  const first = startCli(args);
  onTestFinished(() => void first.child.kill('SIGKILL'));
  await gate.reached;
  const getLogSize = () => statSync(join(stateDirectory, 'mapmill-downloads.log')).size;
  const initialSize = getLogSize();
  const grown = expect.poll(getLogSize, { timeout: 15_000 }).toBeGreaterThan(initialSize);
  const [second] = await Promise.all([runCli(args), grown]);
  expect(second).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining('is in use'),
  });
  first.child.kill('SIGKILL');
  await first.exited;

  gate.open();
  site.requests.length = 0;
  const { code, stdout, stderr } = await runCli(args);
  expect(stderr).toMatch(/^Continuing the run in /);
  expect(code).toBe(0);
  expect(stdout.match(/http\S+/g)).toEqual(
    ['/', '/a', '/b', '/c'].map((path) => site.origin + path),
  );
  expect(site.requests.map(({ url }) => new URL(url).pathname)).toEqual(['/b', '/c']);
});
