import type { Link, MapProgress } from '@mapmill/contracts';
import { AUDIT_OPTIONS, auditMap } from '@mapmill/results';
import { createCrawler } from '../map/crawler.ts';
import type { MapFlags } from '../map/flags.ts';
import { onInterrupt } from '../map/interrupt.ts';
import { reduceMemoryForLongCrawl } from '../map/long-crawl.ts';
import { resolveMapOptions } from '../map/options.ts';
import { describeProgress, showStatusLine } from '../map/progress.ts';
import { getStateOptions, type StateFlag } from '../map/state-flag.ts';
import type { ReportFlags } from './flags.ts';
import { readBaseline, reportAudit } from './report.ts';

export async function auditSite(
  url: string,
  flags: MapFlags & ReportFlags & StateFlag,
): Promise<void> {
  const options = await resolveMapOptions({ ...flags, ...AUDIT_OPTIONS });
  const baseline = await readBaseline(flags);
  const crawler = createCrawler(flags);
  let progress: MapProgress | undefined;
  const stream = crawler.links(url, {
    ...options,
    ...getStateOptions(flags),
    onProgress(counts) {
      progress = counts;
      reduceMemoryForLongCrawl(counts);
    },
  });
  onInterrupt(() => stream.stop());

  const status = showStatusLine(() => describeProgress(progress));
  const batches: Link[][] = [];
  try {
    for await (const batch of stream.batches()) batches.push(batch);
  } finally {
    status.end();
    await crawler.close();
  }
  const { summary } = stream;
  await reportAudit(await auditMap({ ...summary, batches }), flags, baseline, summary.warnings);
}
