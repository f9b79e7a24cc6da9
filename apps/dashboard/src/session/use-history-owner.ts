import { useLayoutEffect } from 'react';
import { useLocation } from 'react-router';
import * as z from 'zod';
import { getLastSignOut } from './session-events.ts';

const markedEntrySchema = z.object({
  owner: z.object({ workspaceId: z.string(), lastSignOut: z.string() }),
});

/**
 * History entries contain URLs, searches and form values, and a page cannot delete previous
 * entries. This marks each entry with its workspace and last sign-out, so that the caller can
 * replace it.
 *
 * @returns Whether the current entry predates a sign-out or belongs to another workspace.
 */
export function useHistoryOwner(workspaceId: string | undefined): boolean {
  const entry = useLocation();
  const owner = markedEntrySchema.safeParse(history.state).data?.owner;
  const isForeign =
    owner !== undefined &&
    (owner.lastSignOut !== getLastSignOut() ||
      (workspaceId !== undefined && owner.workspaceId !== workspaceId));

  useLayoutEffect(() => {
    if (workspaceId === undefined || isForeign) return;
    const mark = { owner: { workspaceId, lastSignOut: getLastSignOut() } };
    history.replaceState({ ...history.state, ...mark }, '');
  }, [entry, workspaceId, isForeign]);

  return isForeign;
}
