import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunningSite } from '../site/start-site.ts';
import { interleave } from '../timing/interleave.ts';
import { getMedian } from '../timing/statistics.ts';
import { measureProcess, type Timing } from '../timing/measure-process.ts';
import { findMismatch, buildExpectedDigest } from './verify-output.ts';
import type { Scenario } from './scenarios.ts';
import type { Job, Tool } from './tools.ts';

type Metrics = Timing & { connections: number };
type Sample = Metrics & { mismatch: string | undefined };

export const HEADER = [
  'Scenario',
  'URLs',
  'Tool',
  'Result',
  'Time',
  'CPU',
  'Peak memory',
  'Connections',
  "Time / mapmill's",
];

interface Trial {
  name: string;
  scenario: Scenario;
  site: RunningSite;
  /** This checkout's command comes first. */
  tools: Tool[];
  runs: number;
  tempDirectory: string;
}

/** Runs one scenario with every tool. Returns a row for each, and whether mapmill's output was always correct. */
export async function measureScenario(
  trial: Trial,
): Promise<{ rows: string[][]; isCorrect: boolean }> {
  const { name, scenario, site, tools, runs, tempDirectory } = trial;
  const expected = buildExpectedDigest(scenario, site.origins);
  const listPath = join(tempDirectory, 'sites.txt');
  writeFileSync(listPath, site.origins.join('\n'));
  const job: Job = {
    scenario,
    target: scenario.command === 'batch' ? listPath : site.origin,
    stdoutPath: join(tempDirectory, 'stdout'),
    outputDirectory: join(tempDirectory, 'results'),
  };

  const results = await interleave(tools, runs, async (tool): Promise<Sample> => {
    rmSync(job.outputDirectory, { recursive: true, force: true });
    const env = { ...site.env, TMPDIR: tempDirectory };
    const timing = await measureProcess(
      tool.command(job),
      job.stdoutPath,
      env,
      'routes' in scenario.site,
    );
    console.error(`${name}, ${tool.name}: ${timing.seconds.toFixed(3)} s`);
    const connections = await site.takePeakConnections();
    return { ...timing, connections, mismatch: await findMismatch(job, expected) };
  });

  const [baseline] = results.values();
  const baselineSamples = Array.isArray(baseline) ? baseline : [];
  const baselineSeconds = getMedian(baselineSamples.map((sample) => sample.seconds));
  const rows = Array.from(results, ([tool, result]) => [
    name,
    expected.count.toLocaleString('en'),
    tool.name,
    ...(result instanceof Error
      ? formatFailureCells(result)
      : formatSampleCells(result, baselineSeconds)),
  ]);
  return {
    rows,
    isCorrect: baselineSamples.length > 0 && baselineSamples.every((sample) => !sample.mismatch),
  };
}

function formatSampleCells(samples: Sample[], baselineSeconds: number): string[] {
  const mismatches = samples.flatMap((sample) => sample.mismatch ?? []);
  const getMetricMedian = (key: keyof Metrics) =>
    getMedian(samples.flatMap((sample) => sample[key] ?? []));
  const formatCell = (value: number, digits: number, unit: string) =>
    Number.isNaN(value) ? '' : value.toFixed(digits) + unit;
  return [
    mismatches.length > 0
      ? `incorrect in ${mismatches.length} of ${samples.length} runs: ${mismatches[0]}`
      : 'correct',
    formatCell(getMetricMedian('seconds'), getMetricMedian('seconds') < 1 ? 3 : 2, ' s'),
    formatCell(getMetricMedian('cpuSeconds'), 2, ' s'),
    formatCell(getMetricMedian('peakMegabytes'), 0, ' MB'),
    formatCell(getMetricMedian('connections'), 0, ''),
    formatCell(getMetricMedian('seconds') / baselineSeconds, 2, 'x'),
  ];
}

function formatFailureCells(error: Error): string[] {
  console.error(error.message);
  return [`failed: ${error.message.split('\n', 1)[0]?.slice(0, 40)}`];
}
