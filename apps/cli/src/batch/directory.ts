// File I/O is synchronous on purpose: each call is short and cheaper than an asynchronous one, and
// no file descriptor stays open, regardless of the concurrency.
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { isMainThread, threadId } from 'node:worker_threads';
import { shouldYield, yieldToEventLoop } from '@mapmill/concurrency';
import { UsageError } from '../failure.ts';
import { getSiteFileName } from './file-name.ts';
import {
  parseJournal,
  parsePlan,
  replay,
  type JournalEntry,
  type Outcome,
  URLS_FILES,
  type Plan,
  type StoredPlan,
} from './journal.ts';

export const STATE_DIRECTORY = '.mapmill-batch';
export const SUMMARY_FILE = 'summary.csv';
export const CHANGES_FILE = 'changes.csv';

const PLAN_FILE = `${STATE_DIRECTORY}/plan.json`;
const JOURNAL_FILE = `${STATE_DIRECTORY}/journal.ndjson`;
const TEMPORARY_DIRECTORY = `${STATE_DIRECTORY}/drafts`;
const WRITE_CHARACTERS = 64 * 1024;

/** The subdirectories with one file per site. */
const SITE_DIRECTORIES = {
  sites: 'sites',
  previous: 'previous',
  changes: 'changes',
  baseline: `${STATE_DIRECTORY}/baselines`,
  previousBaseline: `${STATE_DIRECTORY}/previous-baselines`,
  downloads: `${STATE_DIRECTORY}/downloads`,
};

/** Returns the path of a site's file, relative to the batch directory. */
export function getSiteFilePath(kind: keyof typeof SITE_DIRECTORIES, siteKey: string): string {
  return `${SITE_DIRECTORIES[kind]}/${getSiteFileName(siteKey)}`;
}

/** Throws a `UsageError` if a new batch would overwrite a file in `root`. */
export function checkOutputDirectory(root: string): void {
  if (existsSync(root) && !statSync(root).isDirectory()) {
    throw new UsageError(`--out: ${root} is a file, and must be a directory.`);
  }
  if (existsSync(join(root, PLAN_FILE))) return;
  const names = [SUMMARY_FILE, CHANGES_FILE, ...Object.values(SITE_DIRECTORIES)];
  const taken = names.find((name) => existsSync(join(root, name)));
  if (taken) {
    throw new UsageError(
      `--out: ${root} contains "${taken}", which a batch would overwrite. Choose another directory.`,
    );
  }
}

/**
 * The files of a batch, for the process that holds its lock. Writes are atomic. A site is finished
 * once its outcome is in the journal, which happens after its files are written.
 */
export class BatchDirectory {
  readonly root: string;
  readonly #createdDirectories = new Set<string>();
  #temporaryFileCount = 0;

  constructor(root: string) {
    this.root = root;
    // A shard's thread shares the directory with the main thread, which has already cleaned it.
    if (isMainThread) rmSync(this.path(TEMPORARY_DIRECTORY), { recursive: true, force: true });
    mkdirSync(this.path(TEMPORARY_DIRECTORY), { recursive: true });
  }

  path(file: string): string {
    return join(this.root, file);
  }

  has(file: string): boolean {
    return existsSync(this.path(file));
  }

  remove(file: string): void {
    rmSync(this.path(file), { force: true });
  }

  /** Returns an unused relative path. Its file is deleted when the directory is next opened. */
  createTemporaryPath(): string {
    return `${TEMPORARY_DIRECTORY}/${threadId}-${this.#temporaryFileCount++}`;
  }

  /** Returns the size in bytes. If `shouldCommit` returns false at the end, `file` is unchanged. */
  async write(
    file: string,
    chunks: AsyncIterable<string> | Iterable<string>,
    { signal, shouldCommit }: { signal?: AbortSignal; shouldCommit?: () => boolean } = {},
  ): Promise<number> {
    const temporaryPath = this.createTemporaryPath();
    let bytes = 0;
    let text = '';
    const flush = (): void => {
      appendFileSync(this.path(temporaryPath), text);
      bytes += Buffer.byteLength(text);
      text = '';
    };
    try {
      for await (const chunk of chunks) {
        text += chunk;
        if (text.length < WRITE_CHARACTERS) continue;
        flush();
        // A large file must not delay SIGINT handling or the timer that renews the lock.
        if (shouldYield()) await yieldToEventLoop();
        signal?.throwIfAborted();
      }
      flush();
      if (shouldCommit?.() === false) this.remove(temporaryPath);
      else this.move(temporaryPath, file);
      return bytes;
    } catch (error) {
      this.remove(temporaryPath);
      throw error;
    }
  }

  readPlan(): StoredPlan | undefined {
    if (!this.has(PLAN_FILE)) return undefined;
    const plan = parsePlan(readFileSync(this.path(PLAN_FILE), 'utf8'));
    if (plan) return plan;
    throw new UsageError(`${this.path(PLAN_FILE)} is corrupt. Choose another directory.`);
  }

  writePlan(plan: StoredPlan): void {
    const temporaryPath = `${TEMPORARY_DIRECTORY}/plan`;
    writeFileSync(this.path(temporaryPath), JSON.stringify(plan), { flush: true });
    this.move(temporaryPath, PLAN_FILE);
  }

  readJournal(): JournalEntry[] {
    if (!this.has(JOURNAL_FILE)) return [];
    return parseJournal(readFileSync(this.path(JOURNAL_FILE), 'utf8'));
  }

  record(entry: JournalEntry): void {
    // The newline comes first, so that an entry is never appended to a truncated one. A lost
    // outcome only repeats a map, but a lost request would be charged twice, so other entries are
    // flushed.
    const flush = entry.type !== 'outcome';
    appendFileSync(this.path(JOURNAL_FILE), `\n${JSON.stringify(entry)}`, { flush });
  }

  /** Returns the outcomes by site key, except those whose result file is missing or corrupt. */
  readOutcomes(): Map<string, Outcome> {
    const { finished } = replay(this.readJournal());
    return new Map(
      [...finished].filter(
        ([, outcome]) => outcome.status === 'failed' || this.hasResultFile(outcome),
      ),
    );
  }

  /** Returns the previous outcomes of the sites with a pending retry. */
  readRetried(): Map<string, Outcome> {
    return replay(this.readJournal()).retried;
  }

  /** Returns the ids of the batches that were created on the server. */
  readServerBatches(): string[] {
    return this.readJournal().flatMap((entry) => (entry.type === 'answer' && entry.batch_id) || []);
  }

  hasResultFile({ site, bytes }: Outcome): boolean {
    const result = statSync(this.path(getSiteFilePath('sites', site)), { throwIfNoEntry: false });
    return result !== undefined && result.size === bytes;
  }

  /** Returns the first name in `URLS_FILES` that does not exist in the directory. */
  findUnusedUrlsFile(): Plan['urls_file'] {
    const free = URLS_FILES.find((name) => !this.has(name));
    if (free) return free;
    throw new UsageError(
      `--out: ${this.root} contains "${URLS_FILES[0]}", which a batch would overwrite. Move it, or choose another directory.`,
    );
  }

  /** Removes the report files, whose presence marks a finished batch. */
  removeReports({ urls_file }: StoredPlan): void {
    for (const file of [SUMMARY_FILE, CHANGES_FILE, urls_file]) {
      if (file) this.remove(file);
    }
  }

  /** Moves the current results to previous/. Idempotent, so it can be repeated after a crash. */
  rotate(): void {
    const { finished, retried } = replay(this.readJournal());
    for (const outcome of [...finished.values(), ...retried.values()]) {
      const { site, status, keep_earlier, has_baseline } = outcome;
      this.remove(getSiteFilePath('changes', site));
      if (status === 'failed') continue;

      const [result, previous] = [
        getSiteFilePath('sites', site),
        getSiteFilePath('previous', site),
      ];
      if (keep_earlier && this.has(previous)) this.remove(result);
      else if (this.has(result)) this.move(result, previous);

      const [baseline, previousBaseline] = [
        getSiteFilePath('baseline', site),
        getSiteFilePath('previousBaseline', site),
      ];
      if (!has_baseline) this.remove(previousBaseline);
      else if (this.has(baseline)) this.move(baseline, previousBaseline);
    }
    this.remove(JOURNAL_FILE);
  }

  move(from: string, to: string): void {
    const directory = dirname(this.path(to));
    if (!this.#createdDirectories.has(directory)) mkdirSync(directory, { recursive: true });
    this.#createdDirectories.add(directory);
    renameSync(this.path(from), this.path(to));
  }
}
