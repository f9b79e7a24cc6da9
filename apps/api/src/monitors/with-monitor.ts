import { createNotFoundError, requireUuid } from '../http/not-found.ts';
import type { RequestContext } from '../http/route.ts';

/**
 * Applies `action` to the caller's monitor. A result of undefined or false becomes
 * `MONITOR_NOT_FOUND`.
 */
export async function withMonitor<Result>(
  { caller, id }: Pick<RequestContext, 'caller' | 'id'>,
  action: (workspaceId: string, monitorId: string) => Promise<Result | undefined | false>,
): Promise<Result> {
  const result = await action(caller.workspaceId, requireUuid('monitor', id));
  if (!result) throw createNotFoundError('monitor', id);
  return result;
}
