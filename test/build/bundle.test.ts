import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { ROOT } from '../support/cli.ts';

const DIST = join(ROOT, 'dist');
const STATIC_IMPORT = /^(?:import|export)\b(?:.* from)? ["'](.+)["'];$/gm;

/** Lists the packages and Node modules that a built file imports statically, transitively. */
function listExternalImports(file, seen = new Set()) {
  if (seen.has(file)) return [];
  seen.add(file);
  const imports = readFileSync(join(DIST, file), 'utf8').matchAll(STATIC_IMPORT);
  return [...imports].flatMap(([, name]) => {
    if (!name.startsWith('./')) return name;
    return listExternalImports(
      file.endsWith('.d.ts') ? name.replace(/\.js$/, '.d.ts') : name,
      seen,
    );
  });
}

test('mapmill/sdk imports nothing, so it loads in a browser', () => {
  expect(listExternalImports('sdk.js')).toEqual([]);
  expect(listExternalImports('index.js')).toContain('zod');
});

test('the type declarations import only zod', () => {
  const packages = listExternalImports('index.d.ts').filter((name) => !name.startsWith('node:'));
  expect(new Set(packages)).toEqual(new Set(['zod']));
  expect(new Set(listExternalImports('sdk.d.ts'))).toEqual(new Set(['zod']));
});

test("the local client's errors are instances of the SDK's MapmillError", async () => {
  const load = (file) => import(pathToFileURL(join(DIST, file)).href);
  const [{ CrawlerClient }, { MapmillError }] = await Promise.all([
    load('index.js'),
    load('sdk.js'),
  ]);
  await expect(new CrawlerClient().map('ftp://127.0.0.1/')).rejects.toBeInstanceOf(MapmillError);
});

test('`mapmill map` statically imports no external package', () => {
  const chunks = readdirSync(DIST).filter((file) => /^(?:cli|map-site-.*)\.js$/.test(file));
  expect(chunks.length).toBeGreaterThan(1);
  expect(new Set(chunks.flatMap((file) => listExternalImports(file)))).toEqual(
    new Set(['node:module']),
  );
});

test('dist/ contains the dashboard, the migrations and the licence notices of bundled code', () => {
  const files = [
    'dashboard/index.html',
    'dashboard/licenses.md',
    'migrations/app',
    'licenses/sax.txt',
  ];
  expect(files.filter((file) => !existsSync(join(DIST, file)))).toEqual([]);
});
