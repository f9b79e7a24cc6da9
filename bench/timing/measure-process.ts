import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { CLOCK_TICKS_PER_SECOND, ProcessTreeSampler, readProc } from './process-tree.ts';

const SAMPLE_INTERVAL_MS = 10;
/** Reading the PSS of a process walks its page tables. */
const TREE_SAMPLE_INTERVAL_MS = 1000;
const PROCESS_TIMEOUT_MS = 30 * 60_000;

export interface Timing {
  seconds: number;
  /** Linux only, like `peakMegabytes`. */
  cpuSeconds: number | undefined;
  peakMegabytes: number | undefined;
}

/** Times a process from spawn to exit, with stdout in `outputPath`. Throws on a non-zero exit code. */
export async function measureProcess(
  [program = '', ...args]: readonly string[],
  outputPath: string,
  env: Record<string, string> = {},
  includesDescendants = false,
): Promise<Timing> {
  const output = openSync(outputPath, 'w');
  const cpuBefore = readChildrenCpuSeconds();
  const started = performance.now();
  // Only PATH is inherited, so the developer's proxy variables and NODE_OPTIONS have no effect.
  const child = spawn(program, args, {
    env: { PATH: process.env['PATH'], ...env },
    stdio: ['ignore', output, 'pipe'],
    timeout: PROCESS_TIMEOUT_MS,
    killSignal: 'SIGKILL',
  });
  closeSync(output);

  let stderrTail = '';
  let peak: number | undefined;
  child.stderr?.on(
    'data',
    (chunk: Buffer) => (stderrTail = (stderrTail + String(chunk)).slice(-500)),
  );
  const tree = includesDescendants && process.platform === 'linux' && new ProcessTreeSampler();
  const sampler = tree
    ? setInterval(() => tree.sample(child.pid), TREE_SAMPLE_INTERVAL_MS)
    : setInterval(() => (peak = readPeakMegabytes(child.pid) ?? peak), SAMPLE_INTERVAL_MS);
  await once(child, 'close').finally(() => clearInterval(sampler));
  const seconds = (performance.now() - started) / 1000;

  if (child.exitCode !== 0) {
    throw new Error(`exit ${child.exitCode ?? child.signalCode}: ${stderrTail.trim()}`);
  }
  if (tree) return { seconds, cpuSeconds: tree.cpuSeconds, peakMegabytes: tree.peakMegabytes };
  const cpuSeconds =
    cpuBefore === undefined ? undefined : (readChildrenCpuSeconds() ?? 0) - cpuBefore;
  return { seconds, cpuSeconds, peakMegabytes: peak };
}

/** Reads the peak RSS (`VmHWM`) of a running process. */
export function readPeakMegabytes(pid: number | undefined): number | undefined {
  const kibibytes = /^VmHWM:\s*(\d+)/m.exec(readProc(`${pid}/status`))?.[1];
  return kibibytes === undefined ? undefined : (Number(kibibytes) * 1024) / 1e6;
}

/** Reads the user and system CPU time of all exited child processes. */
function readChildrenCpuSeconds(): number | undefined {
  const fields = readProc('self/stat').split(') ')[1]?.split(' ');
  return fields && (Number(fields[13]) + Number(fields[14])) / CLOCK_TICKS_PER_SECOND;
}
