import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { stripTypeScriptTypes } from 'node:module';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { PeerName, Scenario } from './scenarios.ts';

/** Outside the checkout, so that all checkouts share one copy. */
export const PEERS_DIRECTORY = join(
  process.env['XDG_CACHE_HOME'] ?? join(homedir(), '.cache'),
  'mapmill-bench',
);

const SITEMAPPER = 'sitemapper@4.1.6';
// spider's native binding is an undeclared package, and this is the last version published for both.
const SPIDER_VERSION = '0.0.157';

/** One run of a scenario. */
export interface Job {
  scenario: Scenario;
  /** The site's origin, or for a batch the path of the list. */
  target: string;
  stdoutPath: string;
  /** Where a batch writes its results. */
  outputDirectory: string;
}

/** A program that lists a site's URLs. */
export interface Tool {
  name: string;
  command(job: Job): string[];
}

/** Each function installs its peer if it is not cached, and throws if the installation fails. */
export const PEERS: Record<PeerName, () => Tool> = {
  crawlee: () => installNodePeer('run-crawlee', '@crawlee/utils@3.18.4'),
  crawleeBrowser: () =>
    installNodePeer('run-crawlee-browser', '@crawlee/playwright@3.18.4', 'playwright@1.66.1'),
  sitemapper: () => installNodePeer('run-sitemapper', SITEMAPPER),
  crawlberg: () => installPythonPeer('run-crawlberg', 'crawlberg', '1.12.0'),
  usp: () => installPythonPeer('run-usp', 'ultimate-sitemap-parser', '1.8.1'),
  spider: () => {
    const platform = `${process.platform}-${process.arch}${process.platform === 'linux' ? '-gnu' : ''}`;
    return installNodePeer(
      'run-spider',
      `@spider-rs/spider-rs@${SPIDER_VERSION}`,
      `@spider-rs/spider-rs-${platform}@${SPIDER_VERSION}`,
    );
  },
  script: () => ({
    ...installNodePeer('run-batch-script', SITEMAPPER),
    name: `robots.txt + ${SITEMAPPER}`,
  }),
};

/** The built command of the checkout in `directory`. */
export function createMapmillTool(name: string, directory: string): Tool {
  return {
    name,
    command({ scenario, target, outputDirectory }) {
      const { command = 'map', format = 'markdown', limit, flags = [] } = scenario;
      return [
        process.execPath,
        join(directory, 'bin/mapmill.js'),
        command,
        target,
        command === 'batch' ? `--out=${outputDirectory}` : `--format=${format}`,
        ...(limit ? [`--limit=${limit}`] : []),
        ...flags,
      ];
    },
  };
}

/** Returns the directory whose node_modules contains sitemapper. */
export function installSitemapper(): string {
  return installNodePackages(SITEMAPPER);
}

function installNodePackages(main: string, ...more: string[]): string {
  return installOnce(main.replaceAll(/[/@]/g, '-').replace(/^-/, ''), (prefix) => {
    run('npm', 'install', '--prefix', prefix, '--ignore-scripts', '--silent', main, ...more);
  });
}

function installNodePeer(script: string, main: string, ...more: string[]): Tool {
  const path = join(installNodePackages(main, ...more), `${script}.mjs`);
  // Types are stripped in advance, so that the peer's measured time excludes that work.
  const source = readFileSync(join(import.meta.dirname, 'peers', `${script}.ts`), 'utf8');
  writeFileSync(path, stripTypeScriptTypes(source));
  return createPeerTool(main, process.execPath, path);
}

function installPythonPeer(script: string, name: string, version: string): Tool {
  const directory = installOnce(`${name}-${version}`, (venv) => {
    run('python3', '-m', 'venv', venv);
    run(join(venv, 'bin/pip'), 'install', '--quiet', '--only-binary=:all:', `${name}==${version}`);
  });
  const path = join(import.meta.dirname, 'peers', `${script}.py`);
  return createPeerTool(`${name}@${version}`, join(directory, 'bin/python'), path);
}

function createPeerTool(name: string, ...program: string[]): Tool {
  return {
    name,
    command: ({ scenario: { command, limit }, target, outputDirectory }) => [
      ...program,
      target,
      ...(command === 'batch' ? [outputDirectory] : []),
      ...(limit ? [String(limit)] : []),
    ],
  };
}

function installOnce(name: string, install: (directory: string) => void): string {
  const directory = join(PEERS_DIRECTORY, name);
  const marker = join(directory, 'installed');
  if (!existsSync(marker)) {
    console.error(`Installing into ${directory}`);
    mkdirSync(directory, { recursive: true });
    install(directory);
    writeFileSync(marker, '');
  }
  return directory;
}

function run(program: string, ...args: string[]): void {
  execFileSync(program, args, { cwd: PEERS_DIRECTORY, stdio: 'pipe' });
}
