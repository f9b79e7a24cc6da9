import { MAX_WAIT_SECONDS, type RunConfig } from '@mapmill/contracts';
import type { ExplicitOptions } from '../options/read-options.ts';

export const SNIPPET_LANGUAGES = ['curl', 'TypeScript', 'Python', 'CLI'] as const;

const INCOMPLETE_WARNING = 'Warning: the list is incomplete.';
const INCOMPLETE_AUDIT_WARNING = 'Warning: the audit is incomplete.';

const TYPESCRIPT_OUTPUT = {
  map: `const result = await client.runs.result(run.id);
for (const link of result.links) console.log(link.url);
if (!result.complete) console.warn("${INCOMPLETE_WARNING}", ...result.warnings);`,
  audit: `await client.runs.wait(run.id, { links: false });
const audit = await client.runs.audit(run.id);
for (const { kind, urls } of audit.findings) {
  for (const { url } of urls) console.log(kind, url);
}
if (!audit.complete) console.warn("${INCOMPLETE_AUDIT_WARNING}", audit.warning ?? "");`,
};

const PYTHON_OUTPUT = {
  map: `result = client.runs.result(run["id"])
for link in result["links"]:
    print(link["url"])
if not result["complete"]:
    print("${INCOMPLETE_WARNING}", *result["warnings"], file=sys.stderr)`,
  audit: `client.runs.wait(run["id"], links=False)
audit = client.runs.audit(run["id"])
for finding in audit["findings"]:
    for item in finding["urls"]:
        print(finding["kind"], item["url"])
if not audit["complete"]:
    print("${INCOMPLETE_AUDIT_WARNING}", audit.get("warning", ""), file=sys.stderr)`,
};

export type SnippetLanguage = (typeof SNIPPET_LANGUAGES)[number];

export interface MapRequest {
  url: string;
  config: ExplicitOptions;
}

/** The server that a snippet calls. */
interface Server {
  origin: string;
  defaults: Pick<RunConfig, 'limit' | 'timeout'>;
}

/** Builds a program that sends `request`, with the API key from `MAPMILL_API_KEY`. */
export function buildSnippet(
  language: SnippetLanguage,
  request: MapRequest,
  server: Server,
): string {
  const write = {
    curl: buildCurlSnippet,
    TypeScript: buildTypeScriptSnippet,
    Python: buildPythonSnippet,
    CLI: buildCliSnippet,
  }[language];
  return write(request, server);
}

/** In Audit mode, a snippet prints the findings instead of the URLs. */
function isAudit({ config }: Pick<MapRequest, 'config'>): boolean {
  return config.followLinks === 'always' && config.checkPages === true;
}

function buildCurlSnippet(request: MapRequest, { origin }: Server): string {
  const authorization = '-H "Authorization: Bearer $MAPMILL_API_KEY"';
  const start = joinShellCommand([
    `curl -fsS ${quoteShellWord(`${origin}/api/v1/runs`)}`,
    authorization,
    "-H 'Content-Type: application/json'",
    `-d ${quoteShellWord(formatIndentedJson(buildBody(request)))}`,
    String.raw`| sed -E 's/.*"id":"([0-9a-f-]{36})".*/\1/'`,
  ]);
  const runUrl = `${origin}/api/v1/runs/$id`;
  if (isAudit(request)) {
    const waitForRun = joinShellCommand([
      `while curl -fsS "${runUrl}?links=false&wait=${MAX_WAIT_SECONDS}"`,
      authorization,
      `| grep -E '"status":"(pending|processing)"' >/dev/null\ndo :; done`,
    ]);
    const downloadCsv = joinShellCommand([
      `curl -sS --fail-with-body "${runUrl}/audit?format=csv"`,
      authorization,
    ]);
    const warnIfAuditIncomplete = joinShellCommand([
      `if ! curl -fsS "${runUrl}/audit"`,
      authorization,
      `| grep '"complete":true' >/dev/null\nthen echo "${INCOMPLETE_AUDIT_WARNING} See run $id." >&2; fi`,
    ]);
    return `id=$(${start})\n\n[ "$id" ] &&\n${waitForRun} &&\n${downloadCsv} &&\n${warnIfAuditIncomplete}`;
  }
  const download = joinShellCommand([
    `curl -sS "${runUrl}/export"`,
    authorization,
    `--fail-with-body -G -d format=txt -d wait=${MAX_WAIT_SECONDS}`,
  ]);
  const warnIfIncomplete = joinShellCommand([
    `if ! curl -fsS "${runUrl}?links=false"`,
    authorization,
    `| grep '"complete":true' >/dev/null\nthen echo "${INCOMPLETE_WARNING} See run $id." >&2; fi`,
  ]);
  return `id=$(${start})\n\n[ "$id" ] &&\n${download} &&\n${warnIfIncomplete}`;
}

function buildTypeScriptSnippet(request: MapRequest, { origin }: Server): string {
  return `import { MapmillClient } from "mapmill";

const client = new MapmillClient({
  baseUrl: ${JSON.stringify(origin)},
  apiKey: process.env.MAPMILL_API_KEY,
});

const run = await client.map(${formatLiteral(buildBody(request), 'TypeScript')});

${isAudit(request) ? TYPESCRIPT_OUTPUT.audit : TYPESCRIPT_OUTPUT.map}`;
}

function buildPythonSnippet(request: MapRequest, { origin }: Server): string {
  return `import os
import sys
from mapmill import MapmillClient

client = MapmillClient(
    base_url=${JSON.stringify(origin)},
    api_key=os.environ["MAPMILL_API_KEY"],
)

run = client.map(${formatLiteral(buildBody(request), 'Python')})

${isAudit(request) ? PYTHON_OUTPUT.audit : PYTHON_OUTPUT.map}`;
}

// The CLI has no default limit or deadline, and does not support proxy plans.
function buildCliSnippet({ url, config }: MapRequest, { defaults }: Server): string {
  const { limit = defaults.limit, timeout = defaults.timeout, proxy: _proxy, ...rest } = config;
  const flags = [
    `--limit ${quoteShellWord(String(limit))}`,
    `--deadline ${quoteShellWord(String(timeout))}`,
  ];
  const command = isAudit({ config }) ? 'mapmill audit' : 'mapmill map';
  if (isAudit({ config })) {
    delete rest.followLinks;
    delete rest.checkPages;
  }
  if (Object.keys(rest).length > 0)
    flags.push(`--config ${quoteShellWord(formatIndentedJson(rest))}`);

  if (url.startsWith('-'))
    return joinShellCommand([command, ...flags, `-- ${quoteShellWord(url)}`]);
  return joinShellCommand([`${command} ${quoteShellWord(url)}`, ...flags]);
}

function buildBody({ url, config }: MapRequest): object {
  return Object.keys(config).length > 0 ? { url, config } : { url };
}

function formatIndentedJson(value: object): string {
  return JSON.stringify(value, undefined, 2).replaceAll('\n', '\n  ');
}

function joinShellCommand(parts: string[]): string {
  return parts.join(' \\\n  ');
}

function quoteShellWord(text: string): string {
  return /^[\w./:-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

// JSON strings and numbers are valid literals in both languages.
function formatLiteral(value: unknown, language: 'TypeScript' | 'Python', indent = ''): string {
  const isPython = language === 'Python';
  if (typeof value === 'boolean' && isPython) return value ? 'True' : 'False';
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (Array.isArray(value))
    return `[${value.map((item) => formatLiteral(item, language)).join(', ')}]`;

  const inner = indent + (isPython ? '    ' : '  ');
  const lines = Object.entries(value).map(([name, item]) => {
    const key = !isPython && /^[a-z]+$/i.test(name) ? name : JSON.stringify(name);
    return `${inner}${key}: ${formatLiteral(item, language, inner)},\n`;
  });
  return `{\n${lines.join('')}${indent}}`;
}
