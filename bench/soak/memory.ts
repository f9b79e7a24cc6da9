import { waitUntil } from '../../test/support/server.ts';
import { getMedian } from '../timing/statistics.ts';

const SAMPLE_INTERVAL_MS = 1000;

interface MonitoredProcess {
  output: { stderr: string };
}

/** Samples each process's resident memory. The first third of the samples is the warm-up. */
export async function watchMemory(processes: Record<string, MonitoredProcess>) {
  const targets = await Promise.all(
    Object.entries(processes).map(async ([name, { output }]) => {
      const [, port] = await waitUntil(() => /"port":(\d+).*metrics served/.exec(output.stderr));
      return { name, url: `http://127.0.0.1:${port}/metrics`, samplesMib: [] as number[] };
    }),
  );

  async function sample({ url, samplesMib }: (typeof targets)[number]): Promise<void> {
    const metrics = await (await fetch(url)).text();
    samplesMib.push(Number(/^process_resident_memory_bytes (\d+)/m.exec(metrics)?.[1]) / 2 ** 20);
  }
  const timer = setInterval(
    () => targets.forEach((target) => void sample(target)),
    SAMPLE_INTERVAL_MS,
  );

  return {
    stop() {
      clearInterval(timer);
      return targets.map(({ name, samplesMib }) => {
        const third = Math.floor(samplesMib.length / 3);
        const fromMib = getMedian(samplesMib.slice(third, 2 * third));
        const toMib = getMedian(samplesMib.slice(2 * third));
        return { name, fromMib, toMib, growth: toMib / fromMib - 1 };
      });
    },
  };
}
