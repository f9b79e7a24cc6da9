import { getSelection, type Selection } from '@mapmill/contracts';
import type { Site } from '@mapmill/site-list';
import { UsageError } from '../failure.ts';
import type { BatchDirectory } from './directory.ts';
import type { Outcome, Plan, StoredPlan } from './journal.ts';

/** The batch that this invocation requests. */
export interface RequestedBatch extends Pick<Plan, 'workspace' | 'options'> {
  sites: Site[];
  refresh: boolean;
  /** Selects the finished sites to retry. Undefined without `--retry` or `--retry-failed`. */
  shouldRetry: ((outcome: Outcome) => boolean) | undefined;
}

export interface BatchStart {
  plan: Plan;
  /** The message for stderr. Undefined for a new batch. */
  notice?: string;
}

/** Starts, resumes, retries or refreshes the batch in `directory`, or throws a `UsageError`. */
export function beginBatch(directory: BatchDirectory, requested: RequestedBatch): BatchStart {
  const stored = directory.readPlan();
  const isUnfinished = stored?.state === 'running' && hasWork(directory);
  if (stored && (isUnfinished || (stored.state === 'finished' && requested.shouldRetry))) {
    return resumeBatch(directory, stored, requested);
  }
  if (stored?.state === 'finished' && !requested.refresh) {
    throw new UsageError(
      `${directory.root} contains a finished batch, started at ${stored.started_at}. Add --refresh to map ` +
        'again and see what changed, or --retry-failed, or choose another directory.',
    );
  }
  if (!stored && requested.shouldRetry) {
    throw new UsageError(`${directory.root} contains no batch, so there is nothing to retry.`);
  }
  if (stored) rotate(directory, stored, requested);

  const plan: Plan = {
    state: 'running',
    started_at: new Date().toISOString(),
    workspace: requested.workspace,
    options: requested.options,
    urls_file: stored?.urls_file ?? directory.findUnusedUrlsFile(),
  };
  directory.writePlan(plan);
  return { plan };
}

/** False if no site has an outcome and the server rejected every request. */
function hasWork(directory: BatchDirectory): boolean {
  const journal = directory.readJournal();
  const requests = journal.filter((entry) => entry.type === 'request');
  const rejections = journal.filter((entry) => entry.type === 'answer' && entry.runs.length === 0);
  return requests.length > rejections.length || journal.some((entry) => entry.type === 'outcome');
}

function resumeBatch(
  directory: BatchDirectory,
  stored: StoredPlan,
  requested: RequestedBatch,
): BatchStart {
  checkSameBatch(directory, stored, requested);
  const plan: Plan = {
    ...stored,
    state: 'running',
    urls_file: stored.urls_file ?? directory.findUnusedUrlsFile(),
  };
  let notice = `Resuming the batch that started at ${stored.started_at}.`;

  // An interrupted retry is only resumed, so that one command retries a site once.
  if (requested.shouldRetry && !stored.retrying) {
    const outcomes = directory.readOutcomes();
    const finished = requested.sites.flatMap((site) => outcomes.get(site.key) ?? []);
    const sites = finished.filter(requested.shouldRetry).map((outcome) => outcome.site);
    directory.record({ type: 'retry', sites });
    plan.retrying = true;
    notice = sites.length > 0 ? 'Retrying.' : 'No site needs a retry.';
  }
  directory.writePlan(plan);
  directory.removeReports(plan);
  return { plan, notice };
}

function checkSameBatch(
  directory: BatchDirectory,
  stored: StoredPlan,
  requested: RequestedBatch,
): void {
  const batch = stored.state === 'finished' ? 'a batch' : 'an unfinished batch';
  const createMismatchError = (how: string, remedy: string): UsageError =>
    new UsageError(
      `${directory.root} contains ${batch} ${how}. To continue it, ${remedy}; otherwise choose another directory.`,
    );

  if (stored.workspace !== requested.workspace) {
    throw stored.workspace
      ? createMismatchError(
          `that runs in workspace ${stored.workspace}`,
          'use the same --server and key',
        )
      : createMismatchError('of local maps', 'omit --server');
  }
  const differences = describeSelectionChanges(stored, requested);
  if (differences)
    throw createMismatchError(`with other options (${differences})`, 'use the same options');

  const startedKeys = new Set(
    directory.readJournal().flatMap((entry) => {
      if (entry.type === 'request') return entry.sites.map((site) => site.key);
      return entry.type === 'outcome' ? entry.site : [];
    }),
  );
  if (!requested.sites.some((site) => startedKeys.has(site.key))) {
    throw createMismatchError('of other sites', 'use the same list');
  }
}

function rotate(directory: BatchDirectory, stored: StoredPlan, requested: RequestedBatch): void {
  const hasResults = directory.has('sites') || directory.has('previous');
  const differences = hasResults && describeSelectionChanges(stored, requested);
  if (differences) {
    throw new UsageError(
      `${directory.root} was mapped with other options (${differences}), so the results could not ` +
        'be compared. Use the same options, or choose another directory.',
    );
  }
  directory.writePlan({ ...stored, state: 'rotating' });
  directory.removeReports(stored);
  directory.rotate();
}

/** Describes the differences in the options that select URLs. Empty if there are none. */
function describeSelectionChanges(stored: StoredPlan, requested: RequestedBatch): string {
  const before = getSelection(stored.options);
  const now = getSelection(requested.options);
  // In a directory from version 0.1.0, `true` is either that version's default or explicit.
  const isUnchanged = (name: string): boolean =>
    JSON.stringify(before[name]) === JSON.stringify(now[name]) ||
    (name === 'ignoreQueryParameters' && stored.options[name] === requested.options[name]);
  const formatValue = (value: Selection[string] | undefined): string =>
    JSON.stringify(value) ?? 'unset';

  return Object.keys({ ...before, ...now })
    .filter((name) => !isUnchanged(name))
    .map((name) => `${name} was ${formatValue(before[name])} and is now ${formatValue(now[name])}`)
    .join('; ');
}
