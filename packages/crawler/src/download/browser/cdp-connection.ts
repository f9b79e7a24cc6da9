// The Chrome DevTools Protocol (CDP) is used directly. Automation libraries instrument every frame
// and request, which costs more CPU time than a small page's own scripts.
import { EventEmitter } from 'node:events';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';

type Commands = ProtocolMapping.Commands;

/** A channel of JSON messages to a browser. */
export interface CdpTransport {
  write(json: string): void;
  listen(onMessage: (json: string) => void, onClose: () => void): void;
  /** Also terminates the browser, if this process started it. */
  close(): void;
}

interface Message {
  id?: number;
  sessionId?: string;
  method?: keyof ProtocolMapping.Events;
  params?: unknown;
  result?: unknown;
  error?: { message: string };
}

/** The browser rejected a command. The session is still usable. */
export class CommandError extends Error {}

/** The tab crashed, or the browser exited. */
export class SessionClosedError extends Error {}

/** The commands and events of one target: the browser, or a tab. */
export class CdpSession {
  readonly events = new EventEmitter<ProtocolMapping.Events>();
  readonly #write: (command: object) => void;
  readonly #pending = new Map<number, PromiseWithResolvers<unknown>>();
  readonly #closeController = new AbortController();
  #commandCount = 0;

  constructor(write: (command: object) => void) {
    this.#write = write;
  }

  /** Aborted with a `SessionClosedError`. */
  get signal(): AbortSignal {
    return this.#closeController.signal;
  }

  async send<Method extends keyof Commands>(
    method: Method,
    ...[params]: Commands[Method]['paramsType']
  ): Promise<Commands[Method]['returnType']> {
    this.signal.throwIfAborted();
    const id = ++this.#commandCount;
    const response = Promise.withResolvers<unknown>();
    this.#pending.set(id, response);
    this.#write({ id, method, params });
    return (await response.promise) as Commands[Method]['returnType'];
  }

  /** Sends a command whose failure means only that its subject no longer exists. */
  notify<Method extends keyof Commands>(
    method: Method,
    ...params: Commands[Method]['paramsType']
  ): void {
    this.send(method, ...params).catch(() => {});
  }

  dispatch({ id = 0, method, params, result, error }: Message): void {
    if (method) return void (this.events as EventEmitter).emit(method, params);
    const response = this.#pending.get(id);
    this.#pending.delete(id);
    if (error) response?.reject(new CommandError(error.message));
    else response?.resolve(result);
  }

  close(reason: string): void {
    this.#closeController.abort(new SessionClosedError(reason));
    for (const { reject } of this.#pending.values()) reject(this.signal.reason);
    this.#pending.clear();
  }
}

/** Multiplexes the sessions of one browser over its transport. */
export class CdpConnection {
  readonly browser: CdpSession;
  readonly #transport: CdpTransport;
  readonly #sessions = new Map<string | undefined, CdpSession>();

  constructor(transport: CdpTransport) {
    this.#transport = transport;
    this.browser = this.#addSession(undefined);
    this.browser.events.on('Target.detachedFromTarget', ({ sessionId }) => {
      this.#sessions.get(sessionId)?.close('the browser closed its tab');
      this.#sessions.delete(sessionId);
    });
    transport.listen(
      (json) => this.#receive(json),
      () => this.close(),
    );
  }

  get isClosed(): boolean {
    return this.browser.signal.aborted;
  }

  async attach(targetId: string): Promise<CdpSession> {
    const params = { targetId, flatten: true };
    const { sessionId } = await this.browser.send('Target.attachToTarget', params);
    const session = this.#addSession(sessionId);
    session.events.on('Inspector.targetCrashed', () => session.close('its tab crashed'));
    return session;
  }

  close(): void {
    if (this.isClosed) return;
    for (const session of this.#sessions.values()) session.close('the browser exited');
    this.#transport.close();
  }

  #addSession(sessionId: string | undefined): CdpSession {
    const session = new CdpSession((command) =>
      this.#transport.write(JSON.stringify({ ...command, sessionId })),
    );
    this.#sessions.set(sessionId, session);
    return session;
  }

  #receive(json: string): void {
    try {
      const message = JSON.parse(json) as Message;
      this.#sessions.get(message.sessionId)?.dispatch(message);
    } catch {
      // The peer does not implement CDP.
      this.close();
    }
  }
}
