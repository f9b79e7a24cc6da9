import { useLocation } from 'react-router';

/** The target of a page's back link. */
export interface Parent {
  label: string;
  to: string;
  /** The target's history state, which contains its own parent. */
  state?: ParentState | null;
}

export interface ParentState {
  parent?: Parent;
}

/**
 * Returns history state that makes a link target's back link return to the current URL and query
 * string.
 */
export function useReturnState(label: string): ParentState {
  const entry: { pathname: string; search: string; state: ParentState | null } = useLocation();
  return { parent: { label, to: entry.pathname + entry.search, state: entry.state } };
}

/** Returns the parent stored in the history state by `useReturnState`, if any. */
export function useParent(): Parent | undefined {
  const entry: { state: ParentState | null } = useLocation();
  return entry.state?.parent;
}
