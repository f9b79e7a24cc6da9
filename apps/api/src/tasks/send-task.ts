import { isFinal } from '@mapmill/contracts';
import { isDatabaseOutage, readSummary, type StoredRun } from '@mapmill/store';
import type { Response } from 'express';
import { StreamedMembers } from '../http/json-stream.ts';
import type { RequestContext } from '../http/route.ts';
import { isCompleted, waitForRun } from '../runs/read-run.ts';
import { streamLinkArray } from '../runs/run-links.ts';
import type { Services } from '../services.ts';

/** Waits up to `waitMs` for the run, and sends it as a task: 200 if it has ended, otherwise 202. */
export async function sendTask(
  services: Services,
  context: RequestContext,
  id: string,
  waitMs: number,
): Promise<void> {
  let stored: StoredRun;
  try {
    stored = await waitForRun(services, context, id, waitMs, 'task');
  } catch (error) {
    // The run is committed, and the caller needs its id to fetch it after the outage.
    if (isDatabaseOutage(error) && context.response.locals.runId)
      return sendStillProcessing(context.response, id);
    throw error;
  }

  const { status, credits_used, error_code, last_error } = stored.run;
  if (!isFinal(status)) return sendStillProcessing(context.response, id);
  if (!isCompleted(stored)) {
    const error = last_error ?? 'The task was cancelled.';
    return void context.response.json({ id, status, credits_used, error, error_code });
  }

  const result = stored.run.result_data;
  const data = {
    url: result.url,
    links: streamLinkArray(services.db, stored),
    total: result.total,
    truncated: result.truncated,
    sitemaps: result.sitemaps ?? (await prepareLargeSitemapList(services, context, stored)),
    credits: credits_used,
    page_status_code: result.page_status_code,
    reason: result.reason ?? undefined,
    warnings: result.warnings,
  };
  await services.downloads.sendJson(context, { id, status, credits_used, result: { data } });
}

async function prepareLargeSitemapList(
  { db, downloads }: Services,
  context: RequestContext,
  stored: StoredRun,
): Promise<StreamedMembers> {
  const member = await downloads.prepare(context, async () => {
    const { sitemaps } = await readSummary(db, stored);
    return ['"sitemaps":', JSON.stringify(sitemaps)];
  });
  return new StreamedMembers(member);
}

function sendStillProcessing(response: Response, id: string): void {
  const path = `/api/v1/task/${id}`;
  const message = `The map has not ended yet. Request it with GET ${path}.`;
  response.status(202).location(path).json({ id, code: 'TASK_STILL_PROCESSING', message });
}
