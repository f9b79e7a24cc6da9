import type { IncomingHttpHeaders } from 'node:http';
import type { RenderIssue } from '../../model/page-record.ts';
import type { LogAccess } from './log-access.ts';
import { pickHeaders, PARSED_HEADERS } from './stored-headers.ts';

/** A rendered DOM. Every field but `url` is plain JSON. */
export interface Rendering {
  url: URL;
  status: number;
  headers: IncomingHttpHeaders;
  issue: RenderIssue | undefined;
}

export interface RenderingDownload<Result extends Rendering> {
  url: URL;
  signal: AbortSignal;
  render: () => Promise<Result>;
}

/** Logs the rendered seed page, which has no `PageRecord`. A rendering is never revalidated. */
export async function renderLoggedSeed<Result extends Rendering>(
  log: LogAccess,
  { url, signal, render }: RenderingDownload<Result>,
): Promise<Result> {
  const key = `rendered ${url.href}`;
  const stored = log.resumed.getEntry<Omit<Result, 'url'> & { url: string }>(key)?.value;
  if (stored) return { ...stored, url: new URL(stored.url) } as Result;
  const result = await render();
  if (!signal.aborted && result.status < 400 && result.issue?.kind !== 'failed') {
    const headers = pickHeaders(result.headers, PARSED_HEADERS);
    log.writer?.write(key, Buffer.from(JSON.stringify({ ...result, headers })));
  }
  return result;
}
