import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { createSocket } from 'node:dgram';
import dns from 'node:dns';
import { once } from 'node:events';
import http from 'node:http';
import { CrawlerClient } from '@mapmill/crawler';
import {
  afterAll,
  afterEach,
  beforeAll,
  beforeEach,
  describe,
  expect,
  onTestFinished,
  test,
  vi,
} from 'vitest';
import { buildConfigFlag, mapJson } from '../../map/map-command.ts';
import { createTempDirectory } from '../../support/cli.ts';
import { startProxy } from '../../support/proxy.ts';
import { waitUntil } from '../../support/server.ts';
import { startSite } from '../../support/site.ts';
import { buildScriptedPage } from './scripted-page.ts';

const OTHER_ADDRESS = '127.0.0.2';
const ALLOW_OTHER_HOST = { env: { MAPMILL_ALLOW_NETWORKS: OTHER_ADDRESS } };
const WEBSOCKET_GUID = '258EAFA5-E914-47DA-95CA-C5AB0DC85B11';

/** A second private host, which serves HTTP and WebSockets and records its connections and datagrams. */
async function startOtherHost() {
  const seen = { connections: 0, datagrams: 0, requests: [] };
  const server = http.createServer((request, response) => {
    seen.requests.push(request);
    response.writeHead(200, { 'access-control-allow-origin': '*', connection: 'close' }).end();
  });
  server.on('connection', () => (seen.connections += 1));
  server.on('upgrade', (request, socket) => {
    const key = request.headers['sec-websocket-key'] + WEBSOCKET_GUID;
    const accept = createHash('sha1').update(key).digest('base64');
    socket.on('error', () => {}).resume();
    socket.end(
      `HTTP/1.1 101 Switching\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`,
    );
  });
  const stun = createSocket('udp4').on('message', () => (seen.datagrams += 1));
  await once(server.listen(0, OTHER_ADDRESS), 'listening');
  await once(stun.bind(0, OTHER_ADDRESS), 'listening');
  return {
    seen,
    host: `${OTHER_ADDRESS}:${server.address().port}`,
    stunHost: `${OTHER_ADDRESS}:${stun.address().port}`,
    close: () => [server.close(), stun.close()],
  };
}

/** A page that connects to the other host over each channel, and then shows a link for each outcome. */
const buildCallingPage = ({ host, stunHost }) => ({
  ...buildScriptedPage(`
    const socket = () => new Promise((resolve, reject) =>
      Object.assign(new WebSocket('ws://${host}/'), { onopen: resolve, onclose: reject }));
    const webRtc = async () => {
      const { RTCPeerConnection } = root.appendChild(document.createElement('iframe')).contentWindow;
      const peer = new RTCPeerConnection({ iceServers: [{ urls: 'stun:${stunHost}' }] });
      peer.createDataChannel('');
      await peer.setLocalDescription();
    };
    const channels = { direct: fetch('http://${host}/direct'), hop: fetch('/hop'), socket: socket(), rtc: webRtc() };
    Promise.allSettled(Object.values(channels)).then((outcomes) =>
      Object.keys(channels).forEach((channel, index) => add('/' + channel + '/' + outcomes[index].status)));`),
  '/hop': { status: 302, headers: { location: `http://${host}/redirected` } },
});

const profile = createTempDirectory();
let external;
let endpoint;
beforeAll(async () => {
  const switches = [
    '--headless',
    '--remote-debugging-port=0',
    `--user-data-dir=${profile.path}`,
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.*',
    '--no-sandbox',
  ];
  external = spawn('chromium', switches, { stdio: ['ignore', 'ignore', 'pipe'], detached: true });
  let log = '';
  external.stderr.on('data', (chunk) => (log += chunk));
  [endpoint] = await waitUntil(() => /ws:\S+(?=\s)/.exec(log));
});
afterAll(async () => {
  process.kill(-external.pid, 'SIGKILL');
  await once(external, 'exit');
  profile.remove();
});

let otherHost;
let site;
beforeEach(async () => {
  otherHost = await startOtherHost();
  site = await startSite(buildCallingPage(otherHost));
});
afterEach(() => Promise.all([site.close(), otherHost.close()]));

const buildExpectedUrls = (status) =>
  ['direct', 'hop', 'socket']
    .map((channel) => `${site.origin}/${channel}/${status}`)
    .concat(`${site.origin}/rtc/rejected`);

describe.each([
  ["mapmill's own browser", () => []],
  ['an external browser', () => ['--browser-endpoint', endpoint]],
])('%s', (_name, browserFlags) => {
  test('reaches no private address by request, redirect, WebSocket or WebRTC', async () => {
    const result = await mapJson([site.origin, ...browserFlags()]);
    expect(result.list).toEqual(buildExpectedUrls('rejected'));
    expect(otherHost.seen).toMatchObject({ connections: 0, datagrams: 0 });
  });

  test("sends only the requests of the page through the proxy, and headers only to the seed's host", async () => {
    const proxy = await startProxy({ username: 'user', password: 'pass' });
    const flags = ['--proxy', proxy.url, ...buildConfigFlag({ headers: { 'X-Token': 's3cret' } })];
    const result = await mapJson([site.origin, ...flags, ...browserFlags()], ALLOW_OTHER_HOST);
    const proxied = proxy.requests().map((line) => line.split(' ')[1]);
    await proxy.close();

    expect(result.list).toEqual(buildExpectedUrls('fulfilled'));
    expect(proxied.filter((target) => !target.startsWith(site.origin)).toSorted()).toEqual([
      otherHost.host,
      `http://${otherHost.host}/direct`,
      `http://${otherHost.host}/redirected`,
    ]);
    expect(otherHost.seen).toMatchObject({ connections: 3, datagrams: 0 });

    const getTokens = (requests) => new Set(requests.map(({ headers }) => headers['x-token']));
    expect(getTokens(site.requests)).toEqual(new Set(['s3cret']));
    expect(getTokens(otherHost.seen.requests)).toEqual(new Set([undefined]));
  });
});

test('omits the token from the warning about an endpoint that is not a browser', async () => {
  const result = await mapJson([site.origin, '--browser-endpoint', `${site.origin}/?token=s3cret`]);
  expect(result.warnings.join()).toContain('No browser accepted a CDP connection');
  expect(result.stdout + result.stderr).not.toContain('s3cret');
});

test.each(['http', 'ws'])(
  'an endpoint over %s may have a hostname, and ignores HTTP_PROXY',
  async (scheme) => {
    const { lookup } = dns;
    vi.spyOn(dns, 'lookup').mockImplementation((_name, ...rest) => lookup('127.0.0.1', ...rest));
    vi.spyOn(dns.promises, 'lookup').mockResolvedValue([{ address: '127.0.0.1', family: 4 }]);
    vi.stubEnv('HTTP_PROXY', `http://${otherHost.host}`);
    vi.stubEnv('NO_PROXY', '');
    onTestFinished(() => void vi.restoreAllMocks().unstubAllEnvs());
    const { port, pathname } = new URL(endpoint);
    const named = `${scheme}://chrome.test:${port}${scheme === 'ws' ? pathname : ''}`;
    site.routes = buildScriptedPage(`add('/a');`);

    const client = new CrawlerClient({ allowSeedHost: true, browser: { endpoint: named } });
    const result = await client.map(site.origin, { browserMode: 'always' });
    expect(result.links).toMatchObject([{ url: `${site.origin}/a` }]);
    expect(otherHost.seen.connections).toBe(0);
  },
);
