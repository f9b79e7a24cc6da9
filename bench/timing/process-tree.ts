import { readdirSync, readFileSync } from 'node:fs';

export const CLOCK_TICKS_PER_SECOND = 100;

/** Samples the memory and CPU time of a process and its descendants, such as a browser's. */
export class ProcessTreeSampler {
  /** The peak of the summed PSS, which counts each shared page once. */
  peakMegabytes = 0;
  readonly #ticksByPid = new Map<string, number>();

  /** Omits what each process used after its last sample. */
  get cpuSeconds(): number {
    return (
      this.#ticksByPid.values().reduce((sum, ticks) => sum + ticks, 0) / CLOCK_TICKS_PER_SECOND
    );
  }

  sample(rootPid: number | undefined): void {
    const processes = readdirSync('/proc')
      .filter((name) => /^\d+$/.test(name))
      .map((pid) => ({ pid, fields: readProc(`${pid}/stat`).split(') ').at(-1)!.split(' ') }));
    const byParent = Map.groupBy(processes, ({ fields }) => fields[1]);
    const tree = processes.filter(({ pid }) => pid === String(rootPid));
    let kibibytes = 0;
    for (const { pid, fields } of tree) {
      tree.push(...(byParent.get(pid) ?? []));
      this.#ticksByPid.set(pid, Number(fields[11]) + Number(fields[12]));
      kibibytes += Number(/^Pss:\s*(\d+)/m.exec(readProc(`${pid}/smaps_rollup`))?.[1] ?? 0);
    }
    this.peakMegabytes = Math.max(this.peakMegabytes, (kibibytes * 1024) / 1e6);
  }
}

/** Returns an empty string if the process has exited, or on a system without `/proc`. */
export function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
}
