import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import type { VerifiedDiff } from '@mapmill/contracts';
import {
  advanceBaseline,
  assessVerifiedDiff,
  createBaseline,
  formatPrintableJson,
  loadBaseline,
  matchBaseline,
  planVerification,
  toStoredBaseline,
  verifyPages,
  type Baseline,
  type RequestPages,
  type SiteMap,
  type StoredBaselinePart,
  type VerificationPlan,
  type Verdicts,
} from '@mapmill/results';
import { formatCount } from '@mapmill/text';
import pLimit from 'p-limit';
import { diffSavedMaps, readSavedMap, type SavedMap } from '../diff/saved-map.ts';
import { getSiteFilePath, type BatchDirectory } from './directory.ts';
import { isTruncatedByFailure } from './outcomes.ts';
import type { Outcome } from './journal.ts';

/** Each comparison loads two results into memory, except while it waits for responses. */
const COMPARISON_CONCURRENCY = 4;

export type Comparison = Pick<Outcome, 'changes' | 'keep_earlier' | 'has_baseline'>;

/** Compares the results of a batch with the previous ones, and saves the changes. */
export class Comparer {
  readonly #directory: BatchDirectory;
  readonly #limit = pLimit(COMPARISON_CONCURRENCY);

  constructor(directory: BatchDirectory) {
    this.#directory = directory;
  }

  /** Without `requestPages`, only the removals that the two results show are confirmed. */
  async compare(site: string, requestPages: RequestPages | undefined): Promise<Comparison> {
    let verdicts: Verdicts | undefined;
    for (;;) {
      const result = await this.#limit(compareSite, this.#directory, site, verdicts);
      if (!('plan' in result)) return result;
      verdicts = await (requestPages
        ? verifyPages(result.plan, requestPages)
        : this.#limit(inferVerdicts, this.#directory, site));
    }
  }
}

/** Returns a plan instead if pages must be requested first and `verdicts` is undefined. */
async function compareSite(
  directory: BatchDirectory,
  site: string,
  verdicts: Verdicts | undefined,
): Promise<Comparison | { plan: VerificationPlan }> {
  const { previous, current } = await readResults(directory, site);
  const stored = readBaseline(directory, site) ?? createBaseline(toSiteMap(previous));
  stored.metadata.selection = current.selection;

  const now = new Date();
  const match = await matchBaseline(stored, toSiteMap(current));
  const plan = verdicts ? undefined : planVerification(match, now);
  if (plan?.urls.length) return { plan };
  const { baseline, changes, baselined, warning } = await advanceBaseline(
    match,
    verdicts ?? new Map(),
    now,
  );

  const isWorse = !previous.truncated || previous.links.length > current.links.length;
  const keepsPrevious = isTruncatedByFailure(current) && isWorse;
  // Otherwise the next refresh derives the same baseline from the result in previous/.
  const needsBaseline = keepsPrevious || !isDeepStrictEqual(baseline, createBaseline(match.map));
  if (needsBaseline) {
    const file = getSiteFilePath('baseline', site);
    await directory.write(file, [JSON.stringify(toStoredBaseline(baseline))]);
  }

  const notes = [
    baselined > 0 &&
      `${formatCount(baselined, 'URL')} entered or left the list without being reported, because the previous results could not have shown a change.`,
    warning,
  ];
  const assessment = assessVerifiedDiff(
    changes,
    [previous, current],
    notes.filter(Boolean).join(' '),
  );
  return {
    changes: await saveChanges(directory, site, { ...changes, ...assessment }, baselined),
    keep_earlier: keepsPrevious,
    has_baseline: needsBaseline,
  };
}

async function inferVerdicts(directory: BatchDirectory, site: string): Promise<Verdicts> {
  const { previous, current } = await readResults(directory, site);
  const { removed } = await diffSavedMaps(previous, current);
  return new Map(removed.map((response) => [response.url, { kind: 'removed', response }]));
}

async function readResults(directory: BatchDirectory, site: string) {
  const current = await readSavedMap(directory.path(getSiteFilePath('sites', site)));
  const previous = await readSavedMap(directory.path(getSiteFilePath('previous', site)));
  // A directory's selection is constant, but results from version 0.1.0 do not include it.
  return { previous: { ...previous, selection: current.selection }, current };
}

function toSiteMap({ links, ...metadata }: SavedMap): SiteMap {
  return { metadata, links, checkPages: links.some((link) => link.status_code !== undefined) };
}

function readBaseline(directory: BatchDirectory, site: string): Baseline | undefined {
  const file = getSiteFilePath('previousBaseline', site);
  if (!directory.has(file)) return undefined;
  try {
    const text = readFileSync(directory.path(file), 'utf8');
    return loadBaseline(JSON.parse(text) as StoredBaselinePart[]);
  } catch (error) {
    // The file is corrupt, for example after a power failure. Fall back to the previous result.
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

async function saveChanges(
  directory: BatchDirectory,
  site: string,
  diff: VerifiedDiff,
  baselined: number,
): Promise<Outcome['changes']> {
  const counts = {
    added: diff.added.length,
    removed: diff.removed.length,
    changed: diff.changed.length,
    unlisted: diff.unlisted.length,
    unconfirmed: diff.unconfirmed.length,
    baselined,
  };
  const file = getSiteFilePath('changes', site);
  if (Object.values(counts).some(Boolean)) {
    await directory.write(file, [`${formatPrintableJson(diff, 2)}\n`]);
  } else {
    directory.remove(file);
  }
  return { ...counts, complete: diff.complete };
}
