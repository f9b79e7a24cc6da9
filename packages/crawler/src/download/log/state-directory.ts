import { randomBytes, scrypt } from 'node:crypto';
import { mkdir, open, readFile, rename, writeFile, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { promisify } from 'node:util';
import { MapmillError } from '@mapmill/contracts';
import { splitChunks } from './chunk-format.ts';
import type { Checkpoint, ResumedRun } from './log-options.ts';

const MANIFEST_FILE = 'mapmill-state.json';
const LOG_FILE = 'mapmill-downloads.log';
const LOCK_FILE = 'mapmill.lock';
const SQLITE_BUSY = 5;

/** The options that may differ between the attempts of one run. */
const LIMIT_OPTIONS = new Set([
  'timeout',
  'requestTimeout',
  'limit',
  'maxPages',
  'maxDepth',
  'maxSitemaps',
  'maxSitemapBytes',
  'maxRequestsPerSecond',
]);

interface Manifest {
  target: string;
  options: Record<string, unknown>;
  /** The salt of `options.headers`, which is a digest because header values may be credentials. */
  salt: string;
  startedAt: string;
  isFinished: boolean;
}

/** What a state directory belongs to. */
export interface RunIdentity {
  /** The URL of a map, or a description of a list of URLs. */
  target: string;
  options: { headers?: Record<string, string> | undefined };
}

export interface StateDirectory extends AsyncDisposable {
  checkpoint: Checkpoint;
  /** Undefined if the directory has no downloads yet. */
  resumed: ResumedRun | undefined;
  markFinished(): Promise<void>;
}

/** Creates or opens, and locks, `path`. Throws `INVALID_ATTRIBUTES` if `run` cannot use it. */
export async function openStateDirectory(path: string, run: RunIdentity): Promise<StateDirectory> {
  await using stack = new AsyncDisposableStack();
  try {
    await mkdir(path, { recursive: true, mode: 0o700 });
    const file = stack.use(await open(join(path, LOG_FILE), 'a+', 0o600));
    // SQLite exposes the file locks of the operating system, which releases them when a process dies.
    stack.use(new DatabaseSync(join(path, LOCK_FILE))).exec('BEGIN EXCLUSIVE');

    // A run that downloaded nothing, for example because of a misspelt URL, does not own the directory.
    const stored = (await file.stat()).size > 0 ? await readManifest(path) : undefined;
    const manifest = await createManifest(run, stored);
    const conflict = stored && findConflict(stored, manifest);
    if (conflict) throw createError(path, `${conflict}. Use another directory, or delete this one`);
    await writeManifest(path, manifest);

    const resources = stack.move();
    return {
      checkpoint: {
        chunks: readChunks(file),
        async append(chunk) {
          await file.appendFile(chunk);
          await file.datasync();
        },
      },
      resumed: stored && { startedAt: stored.startedAt, wasFinished: stored.isFinished },
      markFinished: () => writeManifest(path, { ...manifest, isFinished: true }),
      [Symbol.asyncDispose]: () => resources.disposeAsync(),
    };
  } catch (error) {
    if (error instanceof MapmillError || !(error instanceof Error && 'code' in error)) throw error;
    const isLocked = 'errcode' in error && error.errcode === SQLITE_BUSY;
    throw createError(
      path,
      isLocked ? 'is in use by a running process' : `cannot be used (${error.message})`,
    );
  }
}

/** Each chunk is a copy, so that it can be freed without the others. */
async function* readChunks(file: FileHandle): AsyncGenerator<Buffer, void> {
  for (const chunk of splitChunks(await file.readFile())) yield Buffer.from(chunk);
}

function createError(path: string, reason: string): MapmillError {
  return new MapmillError('INVALID_ATTRIBUTES', `The state directory ${path} ${reason}.`, {
    details: [{ field: 'stateDirectory', message: reason }],
  });
}

/** Without a valid manifest the log is still usable, because its entries name their URL and variant. */
function readManifest(path: string): Promise<Manifest | undefined> {
  return readFile(join(path, MANIFEST_FILE), 'utf8')
    .then((text) => JSON.parse(text) as Manifest)
    .catch(() => undefined);
}

async function writeManifest(path: string, manifest: Manifest): Promise<void> {
  const temporaryPath = join(path, `${MANIFEST_FILE}.tmp`);
  await writeFile(temporaryPath, `${JSON.stringify(manifest, null, 2)}\n`, { flush: true });
  await rename(temporaryPath, join(path, MANIFEST_FILE));
}

async function createManifest(run: RunIdentity, stored: Manifest | undefined): Promise<Manifest> {
  const { salt = randomBytes(16).toString('hex'), startedAt = new Date().toISOString() } =
    stored ?? {};
  const options = Object.fromEntries<unknown>(
    Object.entries(run.options).filter(([name]) => !LIMIT_OPTIONS.has(name)),
  );
  options.headers = await hashHeaders(run.options.headers ?? {}, salt);
  return { target: run.target, options, salt, startedAt, isFinished: false };
}

async function hashHeaders(headers: Record<string, string>, salt: string) {
  const lines = Object.entries(headers).map(([name, value]) => `${name.toLowerCase()}:${value}`);
  if (lines.length === 0) return undefined;
  const deriveKey = promisify<string, string, number, Buffer>(scrypt);
  return (await deriveKey(lines.toSorted().join('\n'), salt, 16)).toString('hex');
}

function findConflict(stored: Manifest, current: Manifest): string | undefined {
  if (stored.target !== current.target) return `belongs to ${stored.target}, not ${current.target}`;
  const differences = Object.keys({ ...stored.options, ...current.options }).flatMap((name) => {
    const [before, after] = [stored, current].map(
      ({ options }) => JSON.stringify(options[name]) ?? 'unset',
    );
    if (before === after) return [];
    return name === 'headers' ? 'headers differ' : `${name} was ${before} and is now ${after}`;
  });
  if (differences.length === 0) return undefined;
  return `belongs to a run with other options: ${differences.join('; ')}`;
}
