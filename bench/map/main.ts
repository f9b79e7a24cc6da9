// Times the mapmill command and its peers as complete processes. See --help.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { startSite } from '../site/start-site.ts';
import { describeMachine, formatMarkdownTable } from '../timing/table.ts';
import { HEADER, measureScenario } from './measure.ts';
import { COMPARISON, WIDTH, type Scenario } from './scenarios.ts';
import { createMapmillTool, PEERS, PEERS_DIRECTORY, type Tool } from './tools.ts';

const SCENARIOS = { ...COMPARISON, ...WIDTH };

const USAGE = `Usage: npm run bench -- [scenario...] [--runs N] [--peers WHICH] [--against DIR]

Comparison (the default): ${Object.keys(COMPARISON).join(', ')}
Width ("width" runs all): ${Object.keys(WIDTH).join(', ')}

  --runs N          Runs of each tool. Default 3.
  --peers WHICH     best (each scenario's strongest peer; the default), all or none.
  --against DIR     Also time the built command of another checkout. May be repeated.

Peers are installed into ${PEERS_DIRECTORY}.`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    runs: { type: 'string', default: '3' },
    peers: { type: 'string', default: 'best' },
    against: { type: 'string', multiple: true, default: [] },
    help: { type: 'boolean' },
  },
});
const runs = Number(values.runs);
const peerCount = { none: 0, best: 1, all: Infinity }[values.peers];
const names = positionals.flatMap((name) => (name === 'width' ? Object.keys(WIDTH) : name));
const isValid = runs >= 1 && peerCount !== undefined && names.every((name) => name in SCENARIOS);
if (values.help || !isValid) {
  console.error(USAGE);
  process.exit(values.help ? 0 : 2);
}

const tempDirectory = mkdtempSync(join(tmpdir(), 'mapmill-bench-'));
process.on('exit', () => rmSync(tempDirectory, { recursive: true }));
process.on('SIGINT', () => process.exit(130));

const rows: string[][] = [];
const selected = Object.entries(SCENARIOS).filter(([name]) =>
  names.length > 0 ? names.includes(name) : name in COMPARISON,
);
for (const [shape, scenarios] of Map.groupBy(selected, ([, scenario]) => scenario.site)) {
  const site = await startSite(shape);
  for (const [name, scenario] of scenarios) {
    const tools = createTools(scenario);
    const result = await measureScenario({ name, scenario, site, tools, runs, tempDirectory });
    rows.push(...result.rows);
    if (!result.isCorrect) process.exitCode = 1;
  }
  site.stop();
}
console.log(
  `${formatMarkdownTable(HEADER, rows)}\n\nMedians of ${runs} runs on ${describeMachine()}.`,
);

function createTools({ peers = [] }: Scenario): Tool[] {
  const others = values.against.map((path) => resolve(path));
  const installed = peers.slice(0, peerCount).flatMap((name) => {
    try {
      return PEERS[name]();
    } catch (error) {
      console.error(`${name} is skipped because its installation failed: ${String(error)}`);
      return [];
    }
  });
  return [
    createMapmillTool('mapmill', join(import.meta.dirname, '../..')),
    ...others.map((directory) => createMapmillTool(`mapmill in ${basename(directory)}`, directory)),
    ...installed,
  ];
}
