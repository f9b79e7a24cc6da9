import type { CreateMonitorRequest, UpdateMonitorRequest } from '@mapmill/contracts';

/** The fields of the monitor form, as a request. */
export type MonitorFields = Required<Omit<CreateMonitorRequest, 'paused'>>;

/**
 * Returns a request with only the differences between `initial` and `edited`, so that a form that
 * was left open does not revert another edit. The API replaces `config` and `schedule` entirely, so
 * their differences are applied to the `current` values.
 */
export function buildMonitorUpdate(
  initial: MonitorFields,
  edited: MonitorFields,
  current: Pick<MonitorFields, 'config' | 'schedule'>,
): UpdateMonitorRequest {
  const update: UpdateMonitorRequest = {};
  const isChanged = (field: keyof MonitorFields) => !isEqual(initial[field], edited[field]);
  if (isChanged('name')) update.name = edited.name;
  if (isChanged('webhook')) update.webhook = edited.webhook;
  if (isChanged('schedule'))
    update.schedule = mergeEdits(initial.schedule, edited.schedule, current.schedule);
  if (isChanged('config'))
    update.config = mergeEdits(initial.config ?? {}, edited.config ?? {}, current.config ?? {});

  const [initialUrls, editedUrls] = [new Set(initial.urls), new Set(edited.urls)];
  const added = [...editedUrls.difference(initialUrls)];
  const removed = [...initialUrls.difference(editedUrls)];
  if (added.length > 0) update.add_urls = added;
  if (removed.length > 0) update.remove_urls = removed;
  return update;
}

function mergeEdits<Fields extends object>(initial: Fields, edited: Fields, current: Fields) {
  const merged = { ...current };
  for (const name in { ...initial, ...edited }) {
    if (!isEqual(initial[name], edited[name])) merged[name] = edited[name];
  }
  return merged;
}

/** Both values are built by the same form, so their properties have the same order. */
function isEqual(first: unknown, second: unknown): boolean {
  return JSON.stringify(first) === JSON.stringify(second);
}
