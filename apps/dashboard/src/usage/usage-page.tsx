import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { getRefreshIntervalMs } from '../api/clients.ts';
import { usePageField } from '../app/use-search-fields.ts';
import { Page } from '../design/page.tsx';
import { Placeholder, StaleNotice } from '../design/states.tsx';
import { Stats } from '../design/stats.tsx';
import { useSession } from '../session/session.ts';
import { formatNumber } from '../text/numbers.ts';
import { LedgerCard } from './ledger-card.tsx';
import { UsageChart } from './usage-chart.tsx';
import { fillMissingDays, USAGE_DAYS } from './usage-days.ts';

export function UsagePage() {
  const { client } = useSession();
  const { page, setPage } = usePageField();
  const query = useQuery({
    queryKey: ['credits', page],
    queryFn: ({ signal }) => client.credits({ page, limit: 10, signal }),
    placeholderData: keepPreviousData,
    refetchInterval: getRefreshIntervalMs(false),
  });

  const credits = query.data;
  const days = fillMissingDays(credits?.usage ?? [], query.dataUpdatedAt || Date.now());
  const formatSum = (measure: 'runs' | 'credits') =>
    formatNumber(days.reduce((sum, day) => sum + day[measure], 0));
  const period = `in ${USAGE_DAYS} days`;

  return (
    <Page
      title="Usage"
      description="A map costs one credit, times its proxy plan’s multiplier, whatever it returns. In a workspace with a balance, it is charged when it is created, and refunded if it fails or is cancelled."
    >
      <StaleNotice query={query} />
      {credits ? (
        <>
          <Stats
            stats={[
              credits.balance === null
                ? { label: 'Balance', value: 'Unmetered' }
                : {
                    label: 'Balance',
                    value: formatNumber(credits.balance),
                    note: credits.balance === 1 ? 'credit' : 'credits',
                  },
              { label: 'Maps', value: formatSum('runs'), note: period },
              {
                label: 'Credits used',
                value: formatSum('credits'),
                note: `${period}, ${credits.balance === null && credits.total === 0 ? 'not charged' : 'after refunds'}`,
              },
            ]}
          />
          <UsageChart days={days} />
          <LedgerCard credits={credits} onPage={setPage} />
        </>
      ) : (
        <div className="card">
          <Placeholder query={query} lines={6} />
        </div>
      )}
    </Page>
  );
}
