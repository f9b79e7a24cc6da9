// The entry point of the parser thread. It responds to requests in order.
import { parentPort } from 'node:worker_threads';
import { SitemapParser } from '../sitemap/sitemap-parser.ts';
import { packEntries, parseSitemapInput, type ThreadRequest } from './messages.ts';
import { packPage } from './page-messages.ts';

const parsers = new Map<number, SitemapParser>();
let pageParser: typeof import('../html/parse-page.ts') | undefined;
let previousRequest = Promise.resolve();

async function handleRequest(request: ThreadRequest): Promise<void> {
  if (request.type === 'open') {
    const parser = new SitemapParser({ ...request.options, base: new URL(request.base) });
    for (const text of request.history) parseSitemapInput(parser, text);
    parsers.set(request.id, parser);
  } else if (request.type === 'parse') {
    const parsed = parseSitemapInput(parsers.get(request.id)!, request.input);
    parentPort?.postMessage({ ...parsed, pages: packEntries(parsed.pages) });
  } else if (request.type === 'page') {
    pageParser ??= await import('../html/parse-page.ts');
    const page = await pageParser.parsePage(request.html, new URL(request.url), request.options);
    parentPort?.postMessage(packPage(page));
  } else {
    parsers.delete(request.id);
  }
}

parentPort?.postMessage('ready');
parentPort?.on('message', (request: ThreadRequest) => {
  // A rejection is unhandled, which ends the thread with an `error` event.
  previousRequest = previousRequest.then(() => handleRequest(request));
});
