import { RUN_OUTCOMES, RUN_STATUSES } from '@mapmill/contracts';
import { useSearchFields, type UpdateOptions } from '../app/use-search-fields.ts';

/**
 * A listing's `q`, `status` and `outcome` filters, stored in query parameters of the same names.
 */
export function useRunFilter() {
  const { fields, update } = useSearchFields();
  const q = fields.get('q')?.slice(0, 500) ?? '';
  const outcome = RUN_OUTCOMES.find((known) => known === fields.get('outcome'));
  const status = outcome ? undefined : RUN_STATUSES.find((known) => known === fields.get('status'));
  const updateFilter = (changes: Record<string, string>, options?: UpdateOptions) =>
    update({ ...changes, page: '' }, options);

  return {
    q,
    /** The outcome or status, or an empty string for any. */
    state: outcome ?? status ?? '',
    query: { q: q.trim() || undefined, status, outcome },
    search: (text: string) => updateFilter({ q: text }, { replace: true }),
    selectState: (state: string) =>
      updateFilter(
        RUN_STATUSES.some((known) => known === state)
          ? { status: state, outcome: '' }
          : { status: '', outcome: state },
      ),
    clear: () => updateFilter({ q: '', status: '', outcome: '' }),
  };
}
