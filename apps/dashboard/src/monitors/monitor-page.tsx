import type { Monitor, MonitorCheck } from '@mapmill/contracts';
import { useMutation, useQueryClient } from '@tanstack/react-query';
import { Pause, Play, RotateCw, SlidersHorizontal } from 'lucide-react';
import { isNotFound } from '../api/describe-error.ts';
import { useFailureToast } from '../api/use-failure-toast.ts';
import { DeleteButton } from '../app/delete-button.tsx';
import { NotFoundPage } from '../app/error-pages.tsx';
import { PATHS } from '../app/paths.ts';
import { useParent, type Parent } from '../app/use-parent.ts';
import { Badge } from '../design/badge.tsx';
import { Button, ButtonLink } from '../design/button.tsx';
import { Card } from '../design/card.tsx';
import { DescriptionList } from '../design/description-list.tsx';
import { Notice } from '../design/notice.tsx';
import { LoadingPage } from '../design/loading-page.tsx';
import { Page } from '../design/page.tsx';
import { StaleNotice } from '../design/states.tsx';
import { Stats } from '../design/stats.tsx';
import { TimeAgo, TimeUntil } from '../design/time.tsx';
import { describeOptions } from '../options/describe-options.ts';
import { useServerLimits } from '../options/use-server-limits.ts';
import { useSession } from '../session/session.ts';
import { formatNumber } from '../text/numbers.ts';
import { formatDateTime } from '../text/times.ts';
import { describeWebhook } from '../text/webhooks.ts';
import { describeCheck, getMonitorTitle } from './check-summary.tsx';
import { ChecksCard } from './checks-card.tsx';
import { FeedCard } from './feed-card.tsx';
import { HistoryChart } from './history-chart.tsx';
import { isChecking, getMonitorKey, useMonitor } from './monitor-queries.ts';
import { describeSchedule } from './schedule.ts';
import { SitesCard } from './sites-card.tsx';
import { UnconfirmedCard } from './unconfirmed-card.tsx';

export function MonitorPage({ id }: { id: string }) {
  const parent = useParent() ?? { label: 'Monitors', to: PATHS.monitors };
  const query = useMonitor(id);
  const monitor = query.data;
  if (isNotFound(query.error)) return <NotFoundPage resourceName="monitor" />;
  if (!monitor) return <LoadingPage title="Monitor" parent={parent} query={query} />;

  return (
    <Page
      title={getMonitorTitle(monitor)}
      parent={parent}
      badge={monitor.paused && <Badge icon={Pause}>Paused</Badge>}
      description={describeSchedule(monitor.schedule)}
      actions={<MonitorActions monitor={monitor} parent={parent} />}
    >
      <StaleNotice query={query} />
      {monitor.last_check && <CheckNotice check={monitor.last_check} />}
      <MonitorStats monitor={monitor} />
      <HistoryChart monitor={monitor} />
      <div className="page-columns">
        <div className="stack">
          <FeedCard monitor={monitor} />
          <UnconfirmedCard monitor={monitor} />
          <ChecksCard monitor={monitor} />
        </div>
        <div className="stack">
          <SitesCard sites={monitor.sites ?? []} />
          <DetailsCard monitor={monitor} />
        </div>
      </div>
    </Page>
  );
}

function CheckNotice({ check }: { check: MonitorCheck }) {
  if (check.status === 'failed') {
    return (
      <Notice tone="danger" title="The last check failed">
        {describeCheck(check)}
      </Notice>
    );
  }
  if (check.status !== 'completed' || check.failed_sites + check.incomplete_sites === 0)
    return null;
  return (
    <Notice tone="warning" title="The last check may have missed changes">
      Some sites could not be mapped completely. The list of sites gives the cause for each.
    </Notice>
  );
}

function MonitorActions({ monitor, parent }: { monitor: Monitor; parent: Parent }) {
  const { client, can, sendOnce } = useSession();
  const queries = useQueryClient();
  const { id, paused } = monitor;
  const handlers = {
    onError: useFailureToast(),
    onSettled: () => queries.invalidateQueries({ queryKey: getMonitorKey(id) }),
  };
  const checkMutation = useMutation({
    mutationFn: () => sendOnce(['check', id], (options) => client.monitors.check(id, options)),
    ...handlers,
  });
  const pauseMutation = useMutation({
    mutationFn: () => client.monitors.update(id, { paused: !paused }),
    ...handlers,
  });

  return (
    <>
      {can('runs:write') && (
        <>
          <Button
            icon={RotateCw}
            busy={checkMutation.isPending || isChecking(monitor)}
            onClick={() => checkMutation.mutate()}
          >
            Check now
          </Button>
          <Button
            icon={paused ? Play : Pause}
            busy={pauseMutation.isPending}
            onClick={() => pauseMutation.mutate()}
          >
            {paused ? 'Resume' : 'Pause'}
          </Button>
          <ButtonLink icon={SlidersHorizontal} to={PATHS.editMonitor(id)}>
            Edit
          </ButtonLink>
        </>
      )}
      <DeleteButton
        resourceName="monitor"
        parent={parent}
        queryKey={getMonitorKey(id)}
        onDelete={() => client.monitors.delete(id)}
      >
        Its checks, its baseline and its feed of changes are deleted.
      </DeleteButton>
    </>
  );
}

function MonitorStats({ monitor }: { monitor: Monitor }) {
  const { urls, sites = [], last_check: check, next_check_at: nextAt } = monitor;
  const failing = sites.filter(({ status }) => status === 'failing').length;
  return (
    <Stats
      stats={[
        { label: 'URLs', value: formatNumber(sites.reduce((sum, { total }) => sum + total, 0)) },
        {
          label: 'Sites',
          value: formatNumber(urls.length),
          note: failing > 0 ? `of which ${formatNumber(failing)} failing` : undefined,
        },
        { label: 'Last check', value: check ? <TimeAgo time={check.created_at} /> : 'None yet' },
        { label: 'Next check', value: nextAt ? <TimeUntil time={nextAt} /> : 'Paused' },
      ]}
    />
  );
}

function DetailsCard({ monitor }: { monitor: Monitor }) {
  const { defaults } = useServerLimits(monitor.config);
  return (
    <Card title="Details">
      <DescriptionList
        items={[
          ['Created', formatDateTime(monitor.created_at)],
          ...describeOptions(monitor.config, defaults),
          ['Webhook', monitor.webhook && describeWebhook(monitor.webhook)],
          ['Monitor ID', <code key="id">{monitor.id}</code>],
        ]}
      />
    </Card>
  );
}
