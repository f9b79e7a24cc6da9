import { afterAll, beforeAll, expect, test } from 'vitest';
import { runCli } from '../support/cli.ts';
import { buildHtmlPage, startSite } from '../support/site.ts';
import { buildConfigFlag, mapJson } from './map-command.ts';

let site;
let closingSite;
beforeAll(async () => {
  site = await startSite({ '/': buildHtmlPage('<a href="/a">A</a>') });
  const closeSocket = (request) => request.socket.destroy();
  closingSite = await startSite(
    new Proxy({}, { get: (_routes, key) => key !== 'then' && closeSocket }),
  );
});
afterAll(() => Promise.all([site.close(), closingSite.close()]));

test.each([
  [['--limit', '0'], '--limit'],
  [['--limit', '1e3'], '--limit'],
  [['--format', 'xml'], 'json, markdown, ndjson, csv'],
  [['--search', 'a', '--search-words', 'b'], 'cannot be used with'],
  [['--search', ' '], 'search: must not be empty'],
  [['--proxy', 'socks5://user:s3cret@127.0.0.1:1'], 'proxy: must be an http'],
  [['--browser-endpoint', 'chrome'], '--browser-endpoint'],
  [['--config', 'options.json'], '--config @FILE'],
  [['--config', '@absent.json'], 'Cannot read absent.json: no such file'],
  [['--config', '[]'], 'must be a JSON object'],
  [['--config', '{"headers": {"a": s3cret}}'], 'is not JSON'],
  [buildConfigFlag({ limt: 5 }), 'limt: is not a known field'],
  [buildConfigFlag({ includePaths: ['('] }), 'includePaths.0'],
  [buildConfigFlag({ proxy: { type: 'Basic' } }), '--proxy URL'],
])('rejects %j as a usage error without sending a request', async (args, message) => {
  const requestsBefore = site.requests.length;
  const { code, stdout, stderr } = await runCli(['map', site.origin, ...args]);
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toContain(message);
  expect(stderr).not.toContain('s3cret');
  expect(site.requests).toHaveLength(requestsBefore);
});

test('rejects a seed that is not a URL as a usage error', async () => {
  const { code, stderr } = await runCli(['map', 'ftp://127.0.0.1/']);
  expect([code, stderr]).toEqual([2, 'mapmill: url: must be an http or https URL\n']);
});

test('names an invalid setting in the error message', async () => {
  const env = { MAPMILL_ALLOW_NETWORKS: 'office' };
  const { code, stderr } = await runCli(['map', site.origin], { env });
  expect([code, stderr]).toEqual([2, expect.stringContaining('MAPMILL_ALLOW_NETWORKS')]);
});

test.concurrent.each(['json', 'csv'])('an unreachable site prints no %s', async (format) => {
  const { code, stdout, stderr } = await runCli(['map', closingSite.origin, '--format', format]);
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
  expect(stderr).toContain('SITE_UNREACHABLE');
});

test('without a browser, --browser-mode always fails and auto warns', async () => {
  site.routes['/app'] = {
    headers: { 'content-type': 'text/html' },
    body: '<div id="root"></div><script src="/app.js"></script>',
  };
  const env = { MAPMILL_BROWSER_PATH: '/absent/chromium' };
  const seed = `${site.origin}/app`;

  const always = await runCli(['map', seed, '--browser-mode', 'always'], { env });
  expect(always).toMatchObject({ code: 1, stdout: '' });
  expect(always.stderr).toMatch(/MAPMILL_BROWSER_PATH.*BROWSER_UNAVAILABLE/);
  expect((await mapJson([seed], { env })).warnings.join()).toContain('MAPMILL_BROWSER_PATH');
});
