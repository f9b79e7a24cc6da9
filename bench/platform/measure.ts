import { strictEqual } from 'node:assert';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import type { CrawlerClient } from '@mapmill/crawler';
import type { SiteShape, WikiShape } from '../site/site-shape.ts';
import { startSite } from '../site/start-site.ts';
import { interleave } from '../timing/interleave.ts';
import { getMedian } from '../timing/statistics.ts';
import type { Platform } from './platform.ts';

/** Formatted measurements, keyed by row label. */
export type Measurements = Record<string, string>;

export type Scenario = (platform: Platform, library: CrawlerClient) => Promise<Measurements>;

/** Performs the timed operation, and returns an untimed function that counts the result's items. */
export type Candidate = () => Promise<() => number>;

/** Median milliseconds of each candidate, interleaved, after a warm-up. Every count is checked. */
export async function measureMedianTimes<Name extends string>(
  candidates: Record<Name, Candidate>,
  { rounds, warmUps = 1, expected }: { rounds: number; warmUps?: number; expected: number },
): Promise<Record<Name, number>> {
  const names = Object.keys(candidates) as Name[];
  const results = await interleave(names, warmUps + rounds, async (name) => {
    const started = performance.now();
    const count = await candidates[name]();
    const elapsedMs = performance.now() - started;
    strictEqual(count(), expected, `${name} returned an unexpected item count`);
    return elapsedMs;
  });
  const medians = Array.from(results, ([name, samples]) => {
    if (samples instanceof Error) throw samples;
    return [name, getMedian(samples.slice(warmUps))];
  });
  return Object.fromEntries(medians) as Record<Name, number>;
}

export async function withSite<Result>(
  shape: SiteShape | WikiShape,
  use: (origin: string) => Promise<Result>,
): Promise<Result> {
  const site = await startSite(shape);
  return use(site.origin).finally(() => site.stop());
}

/** Forks `file` of this directory to serve the sites that `options` describes, while `use` runs. */
export async function withSites<Result>(
  file: string,
  options: object,
  use: (origins: string[]) => Promise<Result>,
): Promise<Result> {
  const child = fork(new URL(file, import.meta.url));
  child.send(options);
  const [origins] = (await once(child, 'message')) as [string[]];
  return use(origins).finally(() => child.kill());
}

export async function measureElapsedMs(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

export function countOccurrences(bytes: Buffer, text: string): number {
  return bytes.toString().split(text).length - 1;
}

export function formatMs(value: number): string {
  return `${value.toFixed(value < 100 ? 1 : 0)} ms`;
}
