import type { Run } from '@mapmill/contracts';
import type { Advice } from '@mapmill/results/advice';
import { SearchX } from 'lucide-react';
import { ChangesCard } from '../changes/changes-card.tsx';
import { useChanges } from '../changes/use-changes.ts';
import { Card } from '../design/card.tsx';
import { Notice } from '../design/notice.tsx';
import { EmptyState } from '../design/states.tsx';
import { RunDownloadMenu } from '../links/run-download-menu.tsx';
import { UrlBrowser } from '../links/url-browser.tsx';
import { useLinks } from '../links/use-links.ts';
import { useServerLimits } from '../options/use-server-limits.ts';
import { useSession } from '../session/session.ts';
import { SitemapsCard } from '../sitemaps/sitemaps-card.tsx';
import { useSitemaps } from '../sitemaps/use-sitemaps.ts';
import { canContinue, formatExplanation, getRunAdvice } from '../advice/advice.ts';
import { ContinueButton } from './continue-button.tsx';
import { DetailsCard } from './details-card.tsx';
import { NextStep } from './next-step.tsx';
import { RunStats } from './run-stats.tsx';
import { NotesCard, Warnings } from './warnings.tsx';

interface CompletedRunProps {
  run: Run;
  result: NonNullable<Run['result_data']>;
}

export function CompletedRun({ run, result }: CompletedRunProps) {
  const { serverLimits } = useServerLimits();
  const loaded = useLinks(run.id, result.total);
  const sitemaps = useSitemaps(run);
  const changes = useChanges(run, loaded);
  const advice = getRunAdvice(run, serverLimits, sitemaps.data);
  const { action, text } = useRemedy(run, advice);

  return (
    <>
      {advice && result.total > 0 && (
        <Notice tone="warning" title={advice.title} action={action}>
          {text}
        </Notice>
      )}
      <RunStats run={run} sitemaps={sitemaps.data} changes={changes} />
      <Warnings run={run} result={result} />
      <UrlBrowser run={run} loaded={loaded} homeUrl={result.url} />

      <div className="page-columns">
        <div className="stack">
          {result.total === 0 && <NoUrlsCard run={run} advice={advice} />}
          <SitemapsCard run={run} query={sitemaps} homeUrl={result.url} />
          <ChangesCard run={run} changes={changes} homeUrl={result.url} />
        </div>
        <div className="stack">
          <DetailsCard run={run} />
          <NotesCard run={run} result={result} />
        </div>
      </div>
    </>
  );
}

/** Returns the explanation of `advice`, and the button that acts on it. */
function useRemedy(run: Run, advice: Advice | undefined) {
  const { can } = useSession();
  if (!advice) return {};
  if (can('runs:retry') && canContinue(run, advice)) {
    return {
      action: <ContinueButton runId={run.id} />,
      text: `${advice.cause} Continuing fetches only the remaining pages, and is charged as a map.`,
    };
  }
  return { action: <NextStep run={run} step={advice.step} />, text: formatExplanation(advice) };
}

function NoUrlsCard({ run, advice }: { run: Run; advice: Advice | undefined }) {
  const { action, text } = useRemedy(run, advice);
  return (
    <Card title="URLs" note="0" actions={<RunDownloadMenu runId={run.id} />}>
      <EmptyState icon={SearchX} title={advice?.title ?? 'No URL was found'} action={action}>
        {text}
      </EmptyState>
    </Card>
  );
}
