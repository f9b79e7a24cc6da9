import { type MapProgress } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import type { ServerContext } from '@modelcontextprotocol/server';

const INTERVAL_MS = 250;

/**
 * Sends progress notifications for `work` if the request has a progress token. The final counts are
 * not sent, because clients report an error for a notification processed after the response.
 */
export async function withProgress<Result>(
  request: ServerContext['mcpReq'],
  work: (onProgress: (counts: MapProgress) => void) => Promise<Result>,
): Promise<Result> {
  const progressToken = request._meta?.progressToken;
  let counts: MapProgress = { links: 0, sitemaps_found: 0, sitemaps_read: 0, bytes: 0 };
  let reported = -1;

  function report(): void {
    const { links, sitemaps_read: sitemaps, pages_read: pages = 0 } = counts;
    // The protocol requires `progress` to increase with every notification.
    const progress = links + sitemaps + pages;
    if (progressToken === undefined || progress <= reported) return;
    reported = progress;
    const message = `${formatCount(links, 'URL')} from ${formatCount(sitemaps, 'sitemap')} and ${formatCount(pages, 'page')}`;
    const params = { progressToken, progress, message };
    // `notify` rejects only if the client has disconnected, which also aborts the call.
    request.notify({ method: 'notifications/progress', params }).catch(() => {});
  }

  report();
  const timer = setInterval(report, INTERVAL_MS);
  return work((latest) => (counts = latest)).finally(() => clearInterval(timer));
}
