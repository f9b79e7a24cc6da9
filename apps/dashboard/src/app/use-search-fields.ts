import { useLocation, useNavigate } from 'react-router';

export interface UpdateOptions {
  /** Replaces the history entry instead of pushing one. Used for text input. */
  replace?: boolean;
  scrollToTop?: boolean;
}

/** Stores a page's filters in the query string, so that they survive sharing, reloads and Back. */
export function useSearchFields() {
  const entry: { search: string; state: unknown } = useLocation();
  const navigate = useNavigate();

  /**
   * Sets the parameters in `changes` and keeps the others. An empty value deletes its parameter.
   */
  function update(
    changes: Record<string, string | undefined>,
    { replace = false, scrollToTop = false }: UpdateOptions = {},
  ) {
    // `entry.search` is stale if a previous update has not been rendered yet.
    const next = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries(changes)) {
      if (value) next.set(name, value);
      else next.delete(name);
    }
    void navigate(
      { search: String(next) },
      { replace, state: entry.state, preventScrollReset: !scrollToTop, flushSync: true },
    );
  }

  return { fields: new URLSearchParams(entry.search), update };
}

/** The `page` query parameter of a listing. */
export function usePageField() {
  const { fields, update } = useSearchFields();
  const pageText = fields.get('page') ?? '';
  return {
    page: /^[1-9]\d{0,6}$/.test(pageText) ? Number(pageText) : 1,
    setPage: (page: number, options?: UpdateOptions) =>
      update({ page: page === 1 ? '' : String(page) }, { scrollToTop: true, ...options }),
  };
}
