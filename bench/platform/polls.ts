import { strictEqual } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ExportFormat } from '@mapmill/sdk';
import { pageCount, SHOP } from '../site/site-shape.ts';
import { getQuantile } from '../timing/statistics.ts';
import { readPeakMegabytes } from '../timing/measure-process.ts';
import { formatMs, withSite, type Scenario } from './measure.ts';
import { fetchBytes, type Platform } from './platform.ts';

const POLL_INTERVAL_MS = 10;
const NEWLINE = 0x0a;

/** Status polls, and the API's memory, while runs of growing size are processed and downloaded. */
export const polls: Scenario = (platform) =>
  withSite(SHOP, async (url) => {
    await mapAndDownload(platform, url, pageCount(SHOP) / 10);
    const peakAfterTenth = readPeakMegabytes(platform.apiPid);
    const pollTimes = await mapAndDownload(platform, url, pageCount(SHOP));
    const peaks = [peakAfterTenth, readPeakMegabytes(platform.apiPid)].map((peak) =>
      peak?.toFixed(0),
    );
    return {
      'Status polls beside a million-link run, median and p99': [0.5, 0.99]
        .map((fraction) => formatMs(getQuantile(pollTimes, fraction)))
        .join(', '),
      "API's peak memory after 100,000 and 1,000,000 links": `${peaks.join(' MB, ')} MB`,
    };
  });

async function mapAndDownload(platform: Platform, url: string, limit: number): Promise<number[]> {
  const { runs } = platform.client;
  const { id } = await platform.client.map({ url, config: { limit } });
  const finished = new AbortController();

  const openExport = async (format: ExportFormat) =>
    (await runs.export(id, { format })).body as AsyncIterable<Uint8Array>;

  async function download(): Promise<void> {
    await runs.wait(id, { links: false });
    let lineCount = 0;
    for await (const bytes of await openExport('ndjson')) {
      for (
        let index = bytes.indexOf(NEWLINE);
        index !== -1;
        index = bytes.indexOf(NEWLINE, index + 1)
      )
        lineCount += 1;
    }
    strictEqual(lineCount, limit);
    for await (const _bytes of await openExport('json'));
  }

  async function poll(): Promise<number[]> {
    const times: number[] = [];
    while (!finished.signal.aborted) {
      const started = performance.now();
      await fetchBytes(platform, `/api/v1/runs/${id}?links=false`);
      times.push(performance.now() - started);
      await sleep(POLL_INTERVAL_MS);
    }
    return times;
  }

  const [times] = await Promise.all([poll(), download().finally(() => finished.abort())]);
  return times;
}
