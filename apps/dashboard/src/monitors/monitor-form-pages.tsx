import type { CreateMonitorRequest } from '@mapmill/contracts';
import type { MapmillClient } from '@mapmill/sdk';
import { useQuery } from '@tanstack/react-query';
import { useParams } from 'react-router';
import { useFailureToast } from '../api/use-failure-toast.ts';
import { PATHS } from '../app/paths.ts';
import { useSearchFields } from '../app/use-search-fields.ts';
import { Page } from '../design/page.tsx';
import { Placeholder } from '../design/states.tsx';
import { toFormValues } from '../options/form-values.ts';
import { readOptions } from '../options/read-options.ts';
import { useServerLimits } from '../options/use-server-limits.ts';
import { useSession } from '../session/session.ts';
import { MonitorForm, type MonitorDraft } from './monitor-form.tsx';
import { buildMonitorUpdate, type MonitorFields } from './monitor-update.ts';
import { useMonitorDefaults } from './use-monitor-defaults.ts';

/** Fetch the draft once; the form owns the state afterwards. */
const READ_ONCE = { staleTime: 'static', gcTime: 0 } as const;

export function NewMonitorPage() {
  const { client, sendOnce } = useSession();
  const { fields } = useSearchFields();
  const showFailure = useFailureToast();
  const query = useQuery({
    queryKey: ['monitor draft', String(fields)],
    queryFn: ({ signal }) => readDraft(client, fields, signal),
    ...READ_ONCE,
  });

  const create = (request: CreateMonitorRequest) =>
    sendOnce(['monitor', request], async (options) => {
      const monitor = await client.monitors.create(request, options);
      // Record the baseline now, so that the first scheduled check can report changes.
      await client.monitors.check(monitor.id).catch(showFailure);
      return monitor;
    });

  return (
    <Page
      title="New monitor"
      parent={{ label: 'Monitors', to: PATHS.monitors }}
      description="Map sites on a schedule, and see each change once."
    >
      {query.data ? (
        <MonitorForm
          draft={query.data}
          submitLabel="Create monitor"
          effect="The first check starts now. Each check is charged as a map of every site."
          onSave={create}
        />
      ) : (
        <div className="card">
          <Placeholder query={query} />
        </div>
      )}
    </Page>
  );
}

async function readDraft(
  client: MapmillClient,
  source: URLSearchParams,
  signal: AbortSignal,
): Promise<MonitorDraft> {
  const runId = source.get('run');
  if (runId) {
    const { url, config } = await client.runs.get(runId, { links: false, signal });
    return { urls: [url], config };
  }
  const batchId = source.get('batch');
  if (!batchId) return { urls: [] };

  const { name, config } = await client.batches.get(batchId, { signal });
  const runs = await Array.fromAsync(client.batches.runs(batchId, { signal }));
  return { name, urls: runs.map(({ url }) => url), config: config ?? runs[0]?.config };
}

export function EditMonitorPage() {
  const { client } = useSession();
  const { id = '' } = useParams();
  const query = useQuery({
    queryKey: ['monitor draft', id],
    queryFn: ({ signal }) => client.monitors.get(id, { signal }),
    ...READ_ONCE,
  });
  const { serverLimits } = useServerLimits();
  const defaults = useMonitorDefaults(query.data?.config);

  async function saveEdits(edited: MonitorFields, initial: MonitorFields) {
    const { config: stored, schedule } = await client.monitors.get(id);
    // Omits the options that have their default, as the form does, because defaults are conditional.
    const { config } = readOptions(toFormValues(stored, defaults), { serverLimits });
    return client.monitors.update(id, buildMonitorUpdate(initial, edited, { config, schedule }));
  }

  return (
    <Page title="Edit monitor" parent={{ label: 'Monitor', to: PATHS.monitor(id) }}>
      {query.data ? (
        <MonitorForm draft={query.data} submitLabel="Save" onSave={saveEdits} />
      ) : (
        <div className="card">
          <Placeholder query={query} />
        </div>
      )}
    </Page>
  );
}
