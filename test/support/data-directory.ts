// Creating an embedded database takes seconds and copying one does not, so tests share a template.
import { hash, randomUUID } from 'node:crypto';
import { cpSync, existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, runCli, createTempDirectory } from './cli.ts';

const CACHE_KEY_FILES = ['prisma/generated/contract.json', 'packages/embedded-db/package.json'];

/** Creates a temporary directory that contains an empty, migrated database. */
export async function createMigratedDataDirectory() {
  const version = hash(
    'sha1',
    CACHE_KEY_FILES.map((file) => readFileSync(join(ROOT, file))).join(),
  );
  const template = join(ROOT, 'node_modules/.cache/test-database', version);
  if (!existsSync(template)) await createTemplate(template);
  const directory = createTempDirectory();
  cpSync(template, directory.path, { recursive: true });
  return directory;
}

async function createTemplate(template: string) {
  const stagingPath = `${template}-${randomUUID()}`;
  const { code, stderr } = await runCli(['migrate'], { env: { MAPMILL_DATA_DIR: stagingPath } });
  if (code !== 0) throw new Error(`mapmill migrate failed: ${stderr}`);
  // A concurrent test file may have created the template already.
  if (existsSync(template)) rmSync(stagingPath, { recursive: true });
  else renameSync(stagingPath, template);
}
