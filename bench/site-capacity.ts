// Measures how much a crawl slows a site that has four worker processes and a FIFO queue.
// Usage: node bench/site-capacity.ts [PAGE_MS] [DURATION_SECONDS]
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { AddressGuard, HostLimiters, HttpSession } from '@mapmill/http';
import pLimit from 'p-limit';

const PROCESS_COUNT = 4;
const CRAWL_CONCURRENCY = 64;
const pageMs = Number(process.argv[2] ?? 250);
const durationMs = Number(process.argv[3] ?? 30) * 1000;
const warmupMs = 16 * pageMs;

const runInProcess = pLimit(PROCESS_COUNT);
const responses: { endMs: number; latencyMs: number }[] = [];
const server = http.createServer((_request, response) => {
  const arrivalMs = performance.now();
  void runInProcess(async () => {
    await sleep(pageMs);
    const endMs = performance.now();
    responses.push({ endMs, latencyMs: endMs - arrivalMs });
    response.end('Page');
  });
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const url = new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);

const guard = new AddressGuard({ allowNetworks: ['127.0.0.1/32'] });
const session = new HttpSession({
  route: { guard, proxy: undefined, proxyResolvesNames: false },
  limiters: new HostLimiters(),
  requestTimeoutMs: 30_000,
  getHeaders: () => ({}),
  onProxyError: () => {},
});

async function requestPages(): Promise<void> {
  try {
    for (;;) await session.request(url, { accept: '*/*' }, (response) => response.read());
  } catch (error) {
    if (!session.signal.aborted) throw error;
  }
}

const startMs = performance.now();
const crawl = Promise.all(Array.from({ length: CRAWL_CONCURRENCY }, requestPages));
await Promise.race([crawl, sleep(durationMs)]);
session.close();
server.close();
runInProcess.clearQueue();

const phases = [
  ['warm-up', 0, warmupMs],
  ['steady state', warmupMs, durationMs],
] as const;
for (const [name, fromMs, toMs] of phases) {
  const slowdowns = responses
    .filter(({ endMs }) => endMs > startMs + fromMs && endMs <= startMs + toMs)
    .map(({ latencyMs }) => latencyMs / pageMs);
  const mean = slowdowns.reduce((sum, value) => sum + value, 0) / slowdowns.length;
  const utilization = (slowdowns.length * pageMs) / PROCESS_COUNT / (toMs - fromMs);
  console.log(
    `${name}: ${mean.toFixed(2)} times the idle latency (maximum ${Math.max(...slowdowns).toFixed(2)}),`,
    `${Math.round(utilization * 100)}% of capacity`,
  );
}
