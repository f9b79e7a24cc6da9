// A TCP proxy for Postgres that simulates a restart at an exact message of the client.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** The ErrorResponse that Postgres sends to every session during a fast shutdown. */
function buildShutdownMessage() {
  const fields = 'SFATAL\0VFATAL\0C57P01\0Mterminating connection due to administrator command\0\0';
  const message = Buffer.from(`E\0\0\0\0${fields}`);
  message.writeInt32BE(message.length - 1, 1);
  return message;
}

/** Each closes the connection instead of, or after, the response to `chunk`. */
export const INTERRUPTIONS = {
  'a reset': (client) => client.resetAndDestroy(),
  'a close': (client) => client.end(),
  'a shutdown during a statement': (client) => client.end(buildShutdownMessage()),
  'a shutdown after a statement': (client, upstream, chunk) => {
    upstream.once('data', (data) => client.end(Buffer.concat([data, buildShutdownMessage()])));
    upstream.resume().write(chunk);
  },
};

export async function startInterruptingProxy(postgres) {
  let plan;
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ host: '127.0.0.1', port: postgres.port, noDelay: true });
    for (const socket of [client, upstream]) socket.on('error', () => client.destroy());
    client.on('close', () => upstream.destroy());
    upstream.pipe(client);
    client.on('data', (chunk) => {
      if (!plan || plan.remaining-- !== 0) return void upstream.write(chunk);
      upstream.unpipe(client);
      plan.interrupt(client, upstream, chunk);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: postgres.url.replace(String(postgres.port), server.address().port),
    /** Runs `action`, and interrupts the connection that sends the chunk with this `index`. */
    async runInterrupted(index, interrupt, action) {
      plan = { remaining: index, interrupt };
      const result = await action();
      const wasInterrupted = plan.remaining < 0;
      plan = undefined;
      return { result, wasInterrupted };
    },
    close: () => server.close(),
  };
}
