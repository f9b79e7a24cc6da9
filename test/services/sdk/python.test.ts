import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { VERSION } from '@mapmill/contracts';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { describeSdks } from '../../sdk/scenarios.ts';
import { createTempDirectory } from '../../support/cli.ts';
import { startPythonHost } from './python-client.ts';
import { installPythonSdk } from './python-environment.ts';

const directory = createTempDirectory();
const hosts = {};
let binDirectory;

beforeAll(async () => {
  binDirectory = await installPythonSdk(directory.path);
  for (const kind of ['blocking', 'async']) hosts[kind] = startPythonHost(binDirectory, kind);
});

afterAll(() => {
  for (const host of Object.values(hosts)) host.stop();
  directory.remove();
});

const evaluate = (expression) => {
  const imports = 'import json, pathlib, importlib.metadata, mapmill';
  const program = `${imports}; print(json.dumps(${expression}))`;
  return JSON.parse(
    execFileSync(join(binDirectory, 'python'), ['-c', program], { encoding: 'utf8' }),
  );
};

describeSdks({
  'blocking Python': (options) => hosts.blocking.makeClient(options),
  'async Python': (options) => hosts.async.makeClient(options),
});

test("the installed package is typed and has the product's version", () => {
  expect(evaluate('pathlib.Path(mapmill.__file__).with_name("py.typed").exists()')).toBe(true);
  expect(evaluate('importlib.metadata.version("mapmill")')).toBe(VERSION);
});

test('mapmill.types exports every type name of version 0.2.0', () => {
  const names = `
    Account ApiKey Audit Batch BatchExportFormat BatchList BulkResult ChangedLink ChangesPage
    CreateBatchRequest CreateKeyRequest CreateMonitorRequest CreateRunRequest CreatedBatch
    CreatedKey Credits Diagnostic Evidence ExportFormat FieldProblem Finding FindingUrl
    HealthProblem KeyList LedgerEntry Link LinksPage MapProgress MapResult Monitor MonitorChange
    MonitorCheck MonitorCheckList MonitorLink MonitorLinks MonitorList MonitorSite ProxyChoice
    Readiness RejectedUrl RetriedBatch RetryBatchRequest Run RunConfig RunDiff RunId RunIdList
    RunList RunOutcome RunStatus Schedule Scope SitemapDetail Success UpdateMonitorRequest
    WebhookRequest WebhookSecret WebhookState WithheldFinding`;
  expect(evaluate('dir(mapmill.types)')).toEqual(expect.arrayContaining(names.trim().split(/\s+/)));
});
