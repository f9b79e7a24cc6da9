import type { Monitor, MonitorSite, PageQuery, WebhookState } from '@mapmill/contracts';
import type { Database, Queryable } from '../database/connect.ts';
import { toWebhookState } from '../runs/run-rows.ts';
import { toCheck } from './checks.ts';

const MONITORS_PER_READ = 5;

const INITIAL_WEBHOOK_STATE: Omit<WebhookState, 'url'> = {
  status: 'waiting',
  attempts: 0,
  last_status_code: null,
  last_error: null,
  next_attempt_at: null,
  delivered_at: null,
};

export async function findMonitor(
  db: Queryable,
  workspaceId: string,
  id: string,
): Promise<Monitor | undefined> {
  const row = await queryMonitors(db, workspaceId)
    .where({ id })
    .include('sites', (sites) =>
      sites
        .select('seed', 'url', 'status', 'total', 'unconfirmed', 'message')
        .orderBy((site) => site.position.asc()),
    )
    .first();
  if (!row) return undefined;
  const sites = row.sites.map(({ url, status, total, unconfirmed, message }) => ({
    url,
    status: status as MonitorSite['status'],
    total,
    unconfirmed,
    message,
  }));
  return { ...toMonitor(row), sites };
}

/** Yields one page of monitors, newest first, in groups because each may have megabytes of URLs. */
export async function* listMonitors(
  db: Database,
  workspaceId: string,
  { page, limit }: PageQuery,
): AsyncGenerator<Monitor[]> {
  const listed = await db.orm.public.Monitor.where({ workspaceId })
    .select('id')
    .orderBy([(monitor) => monitor.createdAt.desc(), (monitor) => monitor.id.asc()])
    .offset((page - 1) * limit)
    .limit(limit)
    .all();
  for (let start = 0; start < listed.length; start += MONITORS_PER_READ) {
    const ids = listed.slice(start, start + MONITORS_PER_READ).map(({ id }) => id);
    const rows = await queryMonitors(db, workspaceId)
      .where((monitor) => monitor.id.in(ids))
      .include('sites', (sites) => sites.select('seed').orderBy((site) => site.position.asc()))
      .all();
    // They may have been deleted meanwhile.
    if (rows.length === 0) continue;
    yield rows.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id)).map(toMonitor);
  }
}

export async function countMonitors(db: Queryable, workspaceId: string): Promise<number> {
  const monitors = db.orm.public.Monitor.where({ workspaceId });
  return (await monitors.aggregate((rows) => ({ total: rows.count() }))).total;
}

/** Does not select `secretHeaders`. */
function queryMonitors(db: Queryable, workspaceId: string) {
  return db.orm.public.Monitor.where({ workspaceId })
    .select(
      'id',
      'workspaceId',
      'name',
      'config',
      'cron',
      'timezone',
      'webhookUrl',
      'nextCheckAt',
      'createdAt',
      'updatedAt',
    )
    .include('checks', (checks) => {
      const newestFirst = checks.orderBy((check) => check.number.desc());
      return checks.combine({
        last: newestFirst.limit(1),
        lastWithEvent: newestFirst
          .where((check) => check.webhooks.some())
          .select('id')
          .include('webhooks')
          .limit(1),
      });
    });
}

type MonitorRow = NonNullable<Awaited<ReturnType<ReturnType<typeof queryMonitors>['first']>>>;

function toMonitor(row: MonitorRow & { sites: { seed: string }[] }): Monitor {
  const { webhookUrl: url, checks } = row;
  const [lastCheck] = checks.last;
  const lastEvent = checks.lastWithEvent[0]?.webhooks.find((webhook) => webhook.url === url);
  return {
    id: row.id,
    workspace_id: row.workspaceId,
    name: row.name,
    urls: row.sites.map((site) => site.seed),
    config: row.config as Monitor['config'],
    schedule: { cron: row.cron, timezone: row.timezone },
    paused: row.nextCheckAt === null,
    webhook:
      url === null
        ? null
        : (toWebhookState(lastEvent ?? null) ?? { url, ...INITIAL_WEBHOOK_STATE }),
    next_check_at: row.nextCheckAt?.toISOString() ?? null,
    last_check: lastCheck ? toCheck(lastCheck) : null,
    created_at: row.createdAt.toISOString(),
    updated_at: row.updatedAt.toISOString(),
  };
}
