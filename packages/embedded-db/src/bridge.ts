import type { Socket } from 'node:net';
import type { PGlite } from '@electric-sql/pglite';
import { SharedSession, type BatchResponse, type ClientState } from './shared-session.ts';
import { MAX_IDLE_IN_TRANSACTION_MS } from './socket.ts';
import {
  readFirstValue,
  buildStartupResponse,
  buildMessage,
  MessageReader,
  addStatementPrefix,
  SSL_REQUEST,
  getMessageType,
} from './wire.ts';

// Sync, Query and Flush: after these messages a client waits for a response.
const BATCH_ENDS = 'SQH';

interface Client extends ClientState {
  socket: Socket;
  statementPrefix: string;
  statements: Set<string>;
}

interface BatchRequest {
  /** Absent for the bridge's own statements. */
  client?: Client;
  batch: Buffer[];
  onResponse: (response: BatchResponse) => void | Promise<void>;
}

/**
 * Multiplexes Postgres clients onto PGlite's single session. Batches run sequentially, and a client
 * in a transaction owns the session until the transaction ends.
 */
export class Bridge {
  readonly #session: SharedSession;
  readonly #listeners = new Set<Client>();
  #queue: BatchRequest[] = [];
  #sessionOwner: Client | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #clientCount = 0;
  #isRunning = false;

  constructor(database: PGlite) {
    this.#session = new SharedSession(database, (notification) => {
      for (const listener of this.#listeners) send(listener, notification);
    });
  }

  serve(socket: Socket): void {
    const statementPrefix = `c${++this.#clientCount}_`;
    const client: Client = { socket, statementPrefix, statements: new Set(), settings: '' };
    const reader = new MessageReader();
    let isStarted = false;
    let batch: Buffer[] = [];

    const onResponse = ({ messages, commandTags }: BatchResponse): void => {
      send(client, Buffer.concat(messages));
      if (commandTags.includes('LISTEN')) this.#listeners.add(client);
    };

    socket.on('close', () => this.#removeClient(client));
    socket.on('data', (chunk: Buffer) => {
      reader.push(chunk);
      for (let next; (next = reader.read({ typed: isStarted }));) {
        if (!isStarted) {
          isStarted = !next.equals(SSL_REQUEST);
          socket.write(isStarted ? buildStartupResponse() : 'N');
        } else if (getMessageType(next) === 'X') {
          socket.end();
        } else {
          const named = addStatementPrefix(next, statementPrefix);
          if (named) client.statements.add(named.name);
          batch.push(named?.renamed ?? next);
          if (!BATCH_ENDS.includes(getMessageType(next))) continue;
          this.#enqueue({ client, batch, onResponse });
          batch = [];
        }
      }
    });
  }

  /** Runs `sql` between clients' transactions, and returns the value of a single-column result. */
  async run(sql: string): Promise<string | undefined> {
    const response = await new Promise<BatchResponse>((onResponse) => {
      this.#enqueue({ batch: [buildMessage('Q', `${sql}\0`)], onResponse });
    });
    return readFirstValue(response.messages);
  }

  #enqueue(request: BatchRequest): void {
    this.#queue.push(request);
    if (!this.#isRunning) void this.#processQueue();
  }

  #removeClient(client: Client): void {
    this.#queue = this.#queue.filter((request) => request.client !== client);
    // A bare Sync would commit a half-sent batch, so the rollback comes first.
    const rollback = [
      buildMessage('Q', 'ROLLBACK\0'),
      buildMessage('S'),
      buildMessage('Q', 'ROLLBACK\0'),
    ];
    this.#enqueue({
      client,
      batch: [
        ...(this.#sessionOwner === client ? rollback : []),
        ...Array.from(client.statements, (name) => buildMessage('C', `S${name}\0`)),
        buildMessage('S'),
      ],
      onResponse: () => {
        this.#listeners.delete(client);
        return this.#session.cleanUpAfter(client);
      },
    });
  }

  async #processQueue(): Promise<void> {
    this.#isRunning = true;
    for (let request; (request = this.#dequeue());) {
      clearTimeout(this.#idleTimer);
      const response = await this.#session.run(request.client ?? { settings: '' }, request.batch);
      await request.onResponse(response);
      this.#sessionOwner = response.status === 'I' ? undefined : request.client;
      const socket = this.#sessionOwner?.socket;
      if (socket) this.#idleTimer = setTimeout(() => socket.destroy(), MAX_IDLE_IN_TRANSACTION_MS);
    }
    this.#isRunning = false;
  }

  #dequeue(): BatchRequest | undefined {
    const index = this.#queue.findIndex(
      (request) => !this.#sessionOwner || request.client === this.#sessionOwner,
    );
    return index < 0 ? undefined : this.#queue.splice(index, 1)[0];
  }
}

function send({ socket }: Client, bytes: Buffer): void {
  if (socket.writable) socket.write(bytes);
}
