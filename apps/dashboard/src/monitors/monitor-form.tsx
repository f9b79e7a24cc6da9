import { MapmillError, type Monitor, type RunConfig } from '@mapmill/contracts';
import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useState } from 'react';
import { useNavigate } from 'react-router';
import { LISTS_KEY } from '../api/clients.ts';
import { PATHS } from '../app/paths.ts';
import { TextField, VERBATIM } from '../design/field.tsx';
import { toFormValues } from '../options/form-values.ts';
import { MapForm, SubmitBar } from '../options/map-form.tsx';
import { useOptionsForm } from '../options/use-options-form.ts';
import { useServerLimits } from '../options/use-server-limits.ts';
import { SiteListField } from '../sites/site-list-field.tsx';
import { useSiteList } from '../sites/use-site-list.ts';
import { toSentence } from '../text/sentences.ts';
import type { MonitorFields } from './monitor-update.ts';
import { ScheduleFields } from './schedule-fields.tsx';
import { toScheduleForm, getDefaultSchedule, toSchedule } from './schedule.ts';
import { useMonitorDefaults } from './use-monitor-defaults.ts';

/** Fields outside `config` that display their errors inline. */
const OWN_FIELDS = ['name', 'schedule.cron', 'schedule.timezone', 'webhook.url'];

/** Initial form values, from a run, a batch or an existing monitor. */
export interface MonitorDraft extends Partial<
  Pick<Monitor, 'id' | 'name' | 'schedule' | 'webhook'>
> {
  urls: string[];
  config?: RunConfig | null;
}

interface MonitorFormProps {
  draft: MonitorDraft;
  submitLabel: string;
  /** A sentence that describes the effect of saving. */
  effect?: string;
  /** `initial` contains the fields as they were before any input. */
  onSave: (edited: MonitorFields, initial: MonitorFields) => Promise<Monitor>;
}

export function MonitorForm({ draft, submitLabel, effect, onSave }: MonitorFormProps) {
  const queries = useQueryClient();
  const navigate = useNavigate();
  const { form, defaultLimit } = useMonitorOptions(draft);
  const sites = useSiteList(...useState(draft.urls.join('\n')));
  const [name, setName] = useState(draft.name ?? '');
  const [webhookUrl, setWebhookUrl] = useState(draft.webhook?.url ?? '');
  const [choice, setChoice] = useState(() =>
    toScheduleForm(draft.schedule ?? getDefaultSchedule()),
  );
  const isTimeMissing = ['daily', 'weekly'].includes(choice.frequency) && choice.time === '';

  const buildFields = (urls: string[]): MonitorFields => ({
    name: name.trim() || null,
    urls,
    config: form.config,
    schedule: toSchedule(choice),
    webhook: webhookUrl.trim() ? { url: webhookUrl.trim() } : null,
  });
  const [initial] = useState(() => buildFields(sites.readUrls() ?? draft.urls));
  const saveMutation = useMutation({
    gcTime: 0,
    mutationFn: (edited: MonitorFields) => onSave(edited, initial),
    onError: form.fail,
  });

  function openMonitor({ id }: Monitor) {
    queries.removeQueries({ queryKey: LISTS_KEY, type: 'inactive' });
    void navigate(PATHS.monitor(id), { replace: true, flushSync: true });
  }

  function submit() {
    const urls = sites.readUrls();
    if (!urls || !form.isValid || isTimeMissing) return form.fail();
    saveMutation.mutate(buildFields(urls), { onSuccess: openMonitor });
  }

  const fieldErrors = (form.otherError instanceof MapmillError && form.otherError.details) || [];
  function getError(field: string): string | undefined {
    if (field === 'time')
      return isTimeMissing && form.failedSubmits > 0 ? 'Enter a time.' : undefined;
    const fieldError = fieldErrors.find((other) => other.field === field);
    return fieldError && toSentence(fieldError.message);
  }

  const isShownBesideField = fieldErrors.some(({ field }) => OWN_FIELDS.includes(field));
  const footer = (
    <SubmitBar
      submitLabel={submitLabel}
      busy={saveMutation.isPending}
      error={isShownBesideField ? undefined : form.otherError}
    >
      {effect}
    </SubmitBar>
  );
  return (
    <MapForm form={form} defaultLimit={defaultLimit} onSubmit={submit} footer={footer}>
      <SiteListField sites={sites} wasSubmitted={form.failedSubmits > 0} />
      <ScheduleFields choice={choice} getError={getError} onChange={setChoice} />
      <div className="field-grid">
        <TextField
          label="Name"
          hint="Optional."
          error={getError('name')}
          maxLength={200}
          value={name}
          onChange={setName}
        />
        <TextField
          label="Webhook"
          hint="Optional. Called when something changes, or a site starts failing."
          error={getError('webhook.url')}
          inputMode="url"
          placeholder="https://example.com/hook"
          value={webhookUrl}
          onChange={setWebhookUrl}
          {...VERBATIM}
        />
      </div>
    </MapForm>
  );
}

/** A run's default `limit` is not copied to a new monitor, which has a higher default. */
function useMonitorOptions({ id, config }: MonitorDraft) {
  const { defaults } = useServerLimits(config ?? undefined);
  const monitorDefaults = useMonitorDefaults(config ?? undefined);
  const isStored = id !== undefined;
  const initial = config ? toFormValues(config, isStored ? monitorDefaults : defaults) : undefined;
  const storedHeaders = isStored ? Object.keys(config?.headers ?? {}) : [];
  return { form: useOptionsForm(initial, { storedHeaders }), defaultLimit: monitorDefaults.limit };
}
