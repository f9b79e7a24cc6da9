// A proxy between a client and a real server that injects faults into selected requests.
import { once } from 'node:events';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';

/**
 * Each fault receives the client's response, and `forward`, which sends the request to the server.
 */
export const faults = {
  /** The server processes the request, and the client never receives the response. */
  dropResponse: async (response, forward) => {
    await forward();
    response.destroy();
  },
  truncateAfter: (bytes) => async (response, forward) => {
    const { status, body } = await forward();
    response.writeHead(status).write(body.subarray(0, bytes), () => response.destroy());
  },
  respond:
    (status, body, headers = {}) =>
    (response) =>
      response.writeHead(status, headers).end(body),
  neverRespond: () => {},
};

async function forwardUnchanged(response, forward) {
  const { status, headers, body } = await forward();
  response.writeHead(status, headers).end(body);
}

/** `proxy.injectFaults(/^POST /, ...faults)` injects faults into the next matching requests, one fault for each. */
export async function startFaultyProxy(target) {
  let plan = { pattern: /^/, faults: [] };
  const requests = [];

  const server = http.createServer((request, response) => {
    const { method, url, headers } = request;
    async function forward() {
      const upstream = request.pipe(http.request(target + url, { method, headers, agent: false }));
      const [upstreamResponse] = await once(upstream, 'response');
      return {
        status: upstreamResponse.statusCode,
        headers: upstreamResponse.headers,
        body: await buffer(upstreamResponse),
      };
    }
    const line = `${method} ${url}`;
    requests.push({ line, atMs: performance.now() });
    const handle = (plan.pattern.test(line) && plan.faults.shift()) || forwardUnchanged;
    Promise.resolve(handle(response, forward)).catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    requests,
    injectFaults(pattern, ...planned) {
      plan = { pattern, faults: planned };
      requests.length = 0;
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
