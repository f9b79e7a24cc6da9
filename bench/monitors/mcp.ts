import { strictEqual } from 'node:assert';
import { formatCount } from '@mapmill/text';
import {
  Client,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { CLI } from '../../test/support/cli.ts';
import { API_KEY } from '../../test/support/server.ts';
import { formatMs, withSite, type Measurements } from '../platform/measure.ts';
import type { Platform } from '../platform/platform.ts';
import { pageCount } from '../site/site-shape.ts';
import { getMedian } from '../timing/statistics.ts';
import { LARGE_SITES } from './checks.ts';

const ROUNDS = 5;

interface ToolResult {
  map_id: string;
  total?: number;
  complete: boolean;
}

export function measureMcpOverHttp({ origin }: Platform): Promise<Measurements> {
  const requestInit = { headers: { 'x-api-key': API_KEY } };
  return measureTools(new StreamableHTTPClientTransport(new URL('/mcp', origin), { requestInit }));
}

export function measureMcpOverStdio(): Promise<Measurements> {
  const env = { MAPMILL_ALLOW_NETWORKS: '127.0.0.0/8' };
  return measureTools(
    new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], env }),
  );
}

async function measureTools(transport: Transport): Promise<Measurements> {
  const client = new Client({ name: 'bench', version: '1.0.0' });
  await client.connect(transport);
  const measurements: Measurements = {};

  async function measureTool(label: string, name: string, input: Record<string, unknown>) {
    const samples: number[] = [];
    for (;;) {
      const started = performance.now();
      const result = (await client.callTool({ name, arguments: input }))
        .structuredContent as ToolResult;
      strictEqual(result.complete, true);
      if (samples.push(performance.now() - started) < ROUNDS) continue;
      measurements[label] = formatMs(getMedian(samples));
      return result;
    }
  }

  for (const shape of LARGE_SITES) {
    const size = formatCount(pageCount(shape), 'URL');
    const { map_id, total } = await withSite(shape, (url) =>
      measureTool(`map_site, ${size}`, 'map_site', { url }),
    );
    strictEqual(total, pageCount(shape));
    await measureTool(`get_links, a later page of ${size}`, 'get_links', { map_id, offset: 5000 });
    await measureTool(`get_links, a search of ${size}`, 'get_links', {
      map_id,
      search: 'brass hinges',
    });
    await measureTool(`diff_maps, ${size}`, 'diff_maps', { map_id });
  }
  await client.close();
  return measurements;
}
