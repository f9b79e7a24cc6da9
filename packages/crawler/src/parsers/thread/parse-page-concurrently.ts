import { parsePage, type PageContent, type PageParseOptions } from '../html/parse-page.ts';
import { unpackPage, type PackedPage } from './page-messages.ts';
import { getAvailableThread, startThreadFor } from './thread-client.ts';

/** The thread cannot be interrupted, so a longer page is parsed here, where a deadline stops it. */
const MAX_THREAD_PAGE_LENGTH = 1024 * 1024;
/** With more pages than this waiting for the thread, this thread has spare time to parse too. */
const MAX_PENDING_PAGES = 24;
/** A crawl is expected to parse this multiple of what the process has parsed so far. */
const EXPECTED_GROWTH = 6;

let parsedLength = 0;

/** Like `parsePage`, but uses the parser thread once there is enough HTML to justify it. */
export async function parsePageConcurrently(
  html: string,
  url: URL,
  { signal, ...options }: PageParseOptions,
  allowsThread: boolean,
): Promise<PageContent> {
  const canUseThread = allowsThread && html.length <= MAX_THREAD_PAGE_LENGTH;
  if (canUseThread) startThreadFor((parsedLength += html.length) * EXPECTED_GROWTH);
  const thread = canUseThread ? getAvailableThread() : undefined;
  if (!thread || thread.pendingCount >= MAX_PENDING_PAGES) {
    return parsePage(html, url, { ...options, signal });
  }
  return unpackPage(
    await thread.request<PackedPage>({ type: 'page', html, url: url.href, options }),
  );
}
