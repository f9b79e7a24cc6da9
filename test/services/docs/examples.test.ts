import { afterAll, beforeAll, test } from 'vitest';
import { findPagesWithExamples } from '../../docs/examples.ts';
import { runPage } from '../../docs/run-page.ts';
import { createTempDirectory } from '../../support/cli.ts';
import { startServer } from '../../support/server.ts';
import { installPythonSdk } from '../sdk/python-environment.ts';

const directory = createTempDirectory();
let python;
let server;
beforeAll(async () => {
  server = await startServer();
  python = await installPythonSdk(directory.path);
});
afterAll(async () => {
  await server?.stop();
  directory.remove();
});

for (const page of findPagesWithExamples().filter(({ needsServices }) => needsServices)) {
  test(`the examples in ${page.name} work`, { timeout: 180_000 }, () =>
    runPage(page, server, [python]),
  );
}
