// Times monitors and MCP: `npm run bench:monitors -- [--only postgres|embedded|stdio] [NAME...]`.
import { parseArgs } from 'node:util';
import { measureDueMonitors, measureLargeSites } from './monitors/checks.ts';
import { measureMcpOverHttp, measureMcpOverStdio } from './monitors/mcp.ts';
import { measureUnchangedSite } from './monitors/unchanged-site.ts';
import type { Measurements } from './platform/measure.ts';
import { PLATFORMS, type Platform } from './platform/platform.ts';
import { describeMachine, formatMarkdownTable } from './timing/table.ts';

const SCENARIOS: Record<string, (platform: Platform) => Promise<Measurements>> = {
  due: (platform) => measureDueMonitors(platform, 1),
  'due-10x': (platform) => measureDueMonitors(platform, 10),
  large: measureLargeSites,
  'unchanged-sitemap': (platform) => measureUnchangedSite(platform, 'sitemap', 100_000),
  'unchanged-crawl': (platform) => measureUnchangedSite(platform, 'crawl', 10_000),
  mcp: measureMcpOverHttp,
};

const { values, positionals } = parseArgs({
  options: { only: { type: 'string', default: '' } },
  allowPositionals: true,
});
const names = positionals.length > 0 ? positionals : Object.keys(SCENARIOS);

const columns = new Map<string, Measurements>();
for (const [title, start] of Object.entries(PLATFORMS)) {
  if (!title.toLowerCase().includes(values.only)) continue;
  for (const name of names) {
    const scenario = SCENARIOS[name];
    if (!scenario)
      throw new Error(
        `Unknown scenario "${name}". Expected one of:  ${Object.keys(SCENARIOS).join(', ')}`,
      );
    console.error(`${name} on ${title}`);
    const platform = await start();
    const measurements = await scenario(platform).finally(() => platform.stop());
    columns.set(title, { ...columns.get(title), ...measurements });
  }
}
if (names.includes('mcp') && 'stdio'.includes(values.only))
  columns.set('stdio', await measureMcpOverStdio());

const labels = new Set([...columns.values()].flatMap((measurements) => Object.keys(measurements)));
const rows = [...labels].map((label) => [
  label,
  ...[...columns.values()].map((measurements) => measurements[label] ?? ''),
]);
console.log(`${formatMarkdownTable(['', ...columns.keys()], rows)}\n\n${describeMachine()}`);
