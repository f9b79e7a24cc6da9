import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { getCleanEnvironment, CLI, ROOT, createTempDirectory } from '../../support/cli.ts';
import { API_KEY } from '../../support/server.ts';
import { buildPageUrls } from '../../support/site.ts';
import { installPythonSdk } from '../sdk/python-environment.ts';
import { getButton, copyToClipboard, getField, useDashboard } from './dashboard.ts';

const SPECIAL_CHARACTERS = String.raw`it's "so" $HOME \n ${'`id`'} $(id) {x} é ! true`;
const LIBRARY = join(
  ROOT,
  process.env.TEST_FROM_SOURCE ? 'apps/cli/src/library.ts' : 'dist/index.js',
);

const dashboard = useDashboard();
const directory = createTempDirectory();
let env;

function writeProjectFile(name, text) {
  const path = join(directory.path, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: 0o755 });
  return path;
}

// A project in which mapmill is installed.
beforeAll(async () => {
  writeProjectFile(
    'node_modules/mapmill/package.json',
    '{ "type": "module", "exports": "./index.js" }',
  );
  writeProjectFile('node_modules/mapmill/index.js', `export * from ${JSON.stringify(LIBRARY)};`);
  const command = writeProjectFile(
    'bin/mapmill',
    `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`,
  );
  const python = await installPythonSdk(join(directory.path, 'venv'));
  const PATH = [dirname(command), python, process.env.PATH].join(delimiter);
  env = { ...getCleanEnvironment(), PATH, MAPMILL_API_KEY: API_KEY };
});

afterAll(directory.remove);

const splitLines = (output) => output.trim().split('\n');
const getUrls = (links) => links.map((getLink) => getLink.url);

test.each([
  ['curl', 'sh', 'request.sh', splitLines],
  ['TypeScript', process.execPath, 'request.mts', splitLines],
  ['Python', 'python', 'request.py', splitLines],
  ['CLI', 'sh', 'command.sh', (output) => getUrls(JSON.parse(output).urls)],
])(
  "the %s snippet sends the form's options and reports an incomplete list",
  async (language, program, file, readUrls) => {
    const site = await dashboard.addSite((origin) => buildPageUrls(origin, 30));
    const page = await dashboard.open('/');
    await getField(page, 'Website').fill(`${site.origin}/?a=1&b=$2;'`);
    await getField(page, 'Limit').fill('2');
    await getField(page, 'Include subdomains').uncheck();
    await page.getByText('Filters').click();
    await getField(page, 'Include paths').fill(String.raw`/2\d$`);
    await page.getByText('Requests', { exact: true }).click();
    await getField(page, 'Headers').fill(`X-Note: ${SPECIAL_CHARACTERS}`);
    await getField(page, language).check();

    const code = await copyToClipboard(page, getButton(page, 'Copy'));
    expect(code).not.toContain(API_KEY);
    const { stdout, stderr } = await promisify(execFile)(program, [writeProjectFile(file, code)], {
      env,
    });

    expect(await readUrls(stdout)).toEqual(buildPageUrls(site.origin, 2, 20));
    if (language !== 'CLI') expect(stderr).toContain('Warning: the list is incomplete.');
    expect(site.requests.map(({ url }) => url)).toContain(`${site.origin}/?a=1&b=$2;%27`);
    expect(new Set(site.requests.map(({ headers }) => headers['x-note']))).toEqual(
      new Set([SPECIAL_CHARACTERS]),
    );
    if (language === 'CLI') return;

    await getField(page, 'Limit').fill('100');
    const completeCode = await copyToClipboard(page, getButton(page, 'Copy'));
    const complete = await promisify(execFile)(program, [writeProjectFile(file, completeCode)], {
      env,
    });
    expect(readUrls(complete.stdout)).toHaveLength(10);
    expect(complete.stderr).not.toContain('incomplete');
  },
);

test('in Audit mode, each snippet prints the findings', async () => {
  const site = await dashboard.addSite((origin) => [`${origin}/`, `${origin}/dead`]);
  const page = await dashboard.open('/');
  await getField(page, 'Website').fill(site.origin);
  await getField(page, 'Audit').check();
  for (const [language, program, file] of [
    ['curl', 'sh', 'audit.sh'],
    ['TypeScript', process.execPath, 'audit.mts'],
    ['Python', 'python', 'audit.py'],
    ['CLI', 'sh', 'audit-command.sh'],
  ]) {
    await getField(page, language).check();
    const path = writeProjectFile(file, await copyToClipboard(page, getButton(page, 'Copy')));
    const { stdout, stderr } = await promisify(execFile)(program, [path], { env });
    expect(stdout, language).toMatch(/dead_entry[^]*\/dead/);
    expect(stderr, language).not.toContain('incomplete');
  }
});
