import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';

/**
 * A TCP relay to one of the test's own services. `silence(pattern)` makes the connections whose
 * client has sent matching text drop all further traffic without closing, as a lost NAT entry does.
 */
export async function useRelay(serviceUrl) {
  const url = new URL(serviceUrl);
  const port = Number(url.port);
  const connections = [];
  const disconnectPatterns = new Set();
  const lostResponsePatterns = new Set();
  const server = createServer((client) => {
    const service = connect(port, '127.0.0.1');
    const connection = { sent: '', isSilent: false, sockets: [client, service] };
    connections.push(connection);
    client.on('data', (bytes) => {
      connection.sent += bytes.toString('latin1');
      const pattern = [...disconnectPatterns].find((candidate) => candidate.test(connection.sent));
      if (disconnectPatterns.delete(pattern))
        for (const socket of connection.sockets) socket.destroy();
    });
    client.on('data', (bytes) => {
      const pattern = [...lostResponsePatterns].find((candidate) => candidate.test(bytes));
      if (!lostResponsePatterns.delete(pattern)) return;
      // The first byte of the response closes the connection, before it is forwarded.
      service.prependOnceListener('data', () => client.destroy());
    });
    for (const [from, to] of [connection.sockets, connection.sockets.toReversed()]) {
      from.on('data', (bytes) => connection.isSilent || to.write(bytes));
      from.on('error', () => {}).on('close', () => to.destroy());
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const { sockets } of connections) sockets[0].destroy();
  });

  url.port = String(server.address().port);
  const findConnections = (pattern) =>
    connections.filter((connection) => pattern.test(connection.sent));
  return {
    url: url.href,
    count: (pattern) => findConnections(pattern).length,
    /** Closes the first connection to send each pattern. Returns the set of those not yet seen. */
    disconnectOnce(patterns) {
      for (const pattern of patterns) disconnectPatterns.add(pattern);
      return disconnectPatterns;
    },
    /** Delivers the first request that matches each pattern, and drops its response. */
    dropResponseOnce(patterns) {
      for (const pattern of patterns) lostResponsePatterns.add(pattern);
      return lostResponsePatterns;
    },
    silence(pattern) {
      for (const connection of findConnections(pattern)) connection.isSilent = true;
    },
  };
}
