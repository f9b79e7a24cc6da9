import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from '../../test/support/cli.ts';
import { API_KEY } from '../../test/support/server.ts';
import {
  measureMedianTimes,
  formatMs,
  countOccurrences,
  withSite,
  type Candidate,
  type Scenario,
} from './measure.ts';
import { fetchBytes, type Platform } from './platform.ts';

const LINKS = 100_000;
const PYTHON = join(ROOT, 'sdks/python/.venv/bin/python');

/** Every way to read a stored result of 100,000 links. */
export const reads: Scenario = (platform) =>
  withSite({ documents: 4, entriesEach: LINKS / 2, latencyMs: 0 }, async (url) => {
    const { runs } = platform.client;
    async function mapWith(config: { limit: number; excludePaths?: string[] }): Promise<string> {
      const { id } = await platform.client.map({ url, config });
      await runs.wait(id, { links: false });
      return id;
    }
    const id = await mapWith({ limit: LINKS });
    const other = await mapWith({ limit: LINKS, excludePaths: ['^/paint/'] });

    const download =
      (format: string): Candidate =>
      async () => {
        const bytes = await fetchBytes(platform, `/api/v1/runs/${id}/export?format=${format}`);
        // Besides its links, the JSON result names only sitemaps and the seed.
        return () => countOccurrences(bytes, format === 'json' ? '"source":' : url);
      };
    const times = await measureMedianTimes<string>(
      {
        'export as JSON': download('json'),
        'export as NDJSON': download('ndjson'),
        'export as CSV': download('csv'),
        'export as text': download('txt'),
        async 'diff with another'() {
          const { added, removed } = await runs.diff(id, { against: other });
          return () => (added.length > 0 ? LINKS + added.length - removed.length : 0);
        },
        async 'TypeScript SDK, `runs.get`'() {
          const run = await runs.get(id);
          return () => run.result_data?.links?.length ?? 0;
        },
        async 'TypeScript SDK, `runs.iterateLinks`'() {
          let count = 0;
          for await (const _link of runs.iterateLinks(id)) count += 1;
          return () => count;
        },
        ...(existsSync(PYTHON) && {
          'Python SDK, whole process': () => readInPython(platform, id),
        }),
      },
      { rounds: 5, expected: LINKS },
    );
    const rows = Object.entries(times).map(([name, time]) => [
      `100,000 links, ${name}`,
      formatMs(time),
    ]);
    return Object.fromEntries(rows) as Record<string, string>;
  });

async function readInPython({ origin }: Platform, id: string): Promise<() => number> {
  const script = [
    'import sys, mapmill',
    'client = mapmill.MapmillClient(base_url=sys.argv[1], api_key=sys.argv[2])',
    'print(len(client.runs.get(sys.argv[3])["result_data"]["links"]))',
  ];
  const args = ['-c', script.join('\n'), origin, API_KEY, id];
  const { stdout } = await promisify(execFile)(PYTHON, args, {
    cwd: join(ROOT, 'sdks/python/src'),
  });
  return () => Number(stdout);
}
