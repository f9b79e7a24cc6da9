import type { Link } from '@mapmill/contracts';
import {
  loadBaseline,
  upgradeResult,
  type StoredBaselinePart,
  type Verdicts,
} from '@mapmill/results';
import {
  findRun,
  readBaseline,
  readLinkBatches,
  readSummary,
  type Comparison,
  type ComparisonOutcome,
  type Database,
} from '@mapmill/store';
import { compareMap, toBaselineLink } from './compare-map.ts';

/** Reads a site's ended run and its baseline, and passes them to `compareMap`. */
export async function compareRun(
  db: Database,
  { workspaceId, siteId, runId }: Comparison,
  verdicts: Verdicts | undefined,
): ReturnType<typeof compareMap> {
  const stored = await findRun(db, workspaceId, runId);
  if (!stored)
    return createNoResultOutcome(
      'RUN_NOT_FOUND',
      `Run ${runId} was deleted before it was compared.`,
    );
  const { status, error_code: code, last_error: message, config } = stored.run;
  if (code) return { status: 'failing', error: { code, message: message ?? code } };
  if (status !== 'completed')
    return createNoResultOutcome('RUN_CANCELLED', `Run ${runId} was cancelled.`);

  const summary = upgradeResult(await readSummary(db, stored), config);
  const links: Link[] = [];
  const storedLinks = { runId, epoch: stored.epoch, total: summary.total };
  for await (const batch of readLinkBatches(db, storedLinks)) {
    for (const link of batch) links.push(toBaselineLink(link, config.search !== undefined));
  }

  const baseline = loadBaseline(await readBaseline<StoredBaselinePart>(db, siteId));
  const { checkPages, maxDepth = null } = config;
  return compareMap(baseline, { metadata: summary, links, checkPages, maxDepth }, verdicts);
}

/** The outcome for a run that produced no result, which keeps the site's status. */
export function createNoResultOutcome(code: string, message: string): ComparisonOutcome {
  return { status: undefined, error: { code, message } };
}
