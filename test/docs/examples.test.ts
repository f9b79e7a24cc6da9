import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startServer } from '../support/server.ts';
import { findPagesWithExamples, parseSteps } from './examples.ts';
import { startMockSites } from './mock-sites.ts';
import { runPage } from './run-page.ts';

let server;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server?.stop());

const buildFence = (language, code, marker = '') =>
  `${marker}\n\n\`\`\`${language}\n${code}\n\`\`\`\n`;

for (const page of findPagesWithExamples().filter(({ needsServices }) => !needsServices)) {
  test(`the examples in ${page.name} work`, { timeout: 180_000 }, () => runPage(page, server));
}

test('a "not run" marker skips an example only if it gives a reason', () => {
  const markers = ['<!-- not run: needs Docker -->', '<!-- not run -->', '<!-- exits 2 -->'];
  const steps = parseSteps(
    markers.map((marker, index) => buildFence('sh', `echo ${index}`, marker)).join(''),
  );
  expect(steps).toMatchObject([
    { code: 'echo 1\n', line: 8, exitCode: 0 },
    { code: 'echo 2\n', exitCode: 2 },
  ]);
});

test('a failing example is reported with its line number', async () => {
  const steps = parseSteps(
    buildFence('sh', 'WORD=kept') + buildFence('sh', 'echo "$WORD"; mapmill mop | cat'),
  );
  await expect(runPage({ name: 'page.md', steps }, server)).rejects.toThrow(
    /page.md:8\nkept\n.*unknown command/,
  );
});

test('rejects an example that contains an external host before running it', async () => {
  const mockSites = await startMockSites('http://127.0.0.1:1', 'key');
  onTestFinished(mockSites.close);
  expect(mockSites.rewrite('map www.example.com/docs')).toBe(`map ${mockSites.origin}/docs`);
  for (const code of ['curl https://real.test/', 'map not-example.com', 'map localhost:8080']) {
    expect(() => mockSites.rewrite(code)).toThrow('Example contains the external host');
  }
});
