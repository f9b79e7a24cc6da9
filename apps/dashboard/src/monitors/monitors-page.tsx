import type { Monitor } from '@mapmill/contracts';
import { Plus, Radar } from 'lucide-react';
import { Link } from 'react-router';
import { ListingCard } from '../app/listing-card.tsx';
import { PATHS } from '../app/paths.ts';
import { useReturnState } from '../app/use-parent.ts';
import { usePageField } from '../app/use-search-fields.ts';
import { ButtonLink } from '../design/button.tsx';
import { Page } from '../design/page.tsx';
import { EmptyState } from '../design/states.tsx';
import { TimeAgo, TimeUntil } from '../design/time.tsx';
import { useSession } from '../session/session.ts';
import { CheckBadge, describeCheck, getMonitorTitle } from './check-summary.tsx';
import { useMonitorList } from './monitor-queries.ts';
import { describeSchedule } from './schedule.ts';
import '../design/table.css';

export function MonitorsPage() {
  const { can } = useSession();
  const { page } = usePageField();
  const query = useMonitorList(page);

  const create = can('runs:write') && (
    <ButtonLink to={PATHS.newMonitor} variant="primary" icon={Plus}>
      New monitor
    </ButtonLink>
  );
  const empty = (
    <EmptyState icon={Radar} title="No monitors yet">
      Create one here, or press “Monitor this site” on a map.
    </EmptyState>
  );
  return (
    <Page
      title="Monitors"
      description="Sites that are mapped on a schedule, with a feed of what changed."
      actions={create}
    >
      <ListingCard query={query} empty={empty}>
        {({ monitors }) => <MonitorTable monitors={monitors} />}
      </ListingCard>
    </Page>
  );
}

function MonitorTable({ monitors }: { monitors: Monitor[] }) {
  return (
    <table className="table" aria-label="Monitors">
      <thead>
        <tr>
          <th className="table-main">Monitor</th>
          <th>Last check</th>
          <th className="table-number column-secondary">Next check</th>
        </tr>
      </thead>
      <tbody>
        {monitors.map((monitor) => (
          <MonitorRow key={monitor.id} monitor={monitor} />
        ))}
      </tbody>
    </table>
  );
}

function MonitorRow({ monitor }: { monitor: Monitor }) {
  const { id, schedule, last_check: check, next_check_at: nextAt } = monitor;
  const next = nextAt ? <TimeUntil time={nextAt} /> : 'paused';
  return (
    <tr>
      <td className="table-main">
        <Link className="table-title" to={PATHS.monitor(id)} state={useReturnState('Monitors')}>
          {getMonitorTitle(monitor)}
        </Link>
        {check && <p className="table-reason">{describeCheck(check)}</p>}
        <p className="table-detail">{describeSchedule(schedule)}</p>
        <p className="table-detail narrow-only">Next check: {next}</p>
      </td>
      <td>
        {check ? (
          <>
            <CheckBadge check={check} />
            <p className="table-detail">
              <TimeAgo time={check.created_at} />
            </p>
          </>
        ) : (
          <span className="muted">None yet</span>
        )}
      </td>
      <td className="table-number column-secondary muted">{next}</td>
    </tr>
  );
}
