import type { PGlite } from '@electric-sql/pglite';
import {
  getMessageBody,
  readFirstValue,
  buildMessage,
  MessageReader,
  getMessageType,
} from './wire.ts';

/** Returns the statements that restore the session's current settings. */
const SAVE_SETTINGS = `
  SELECT coalesce(string_agg(format('SELECT set_config(%L, %L, false);', name, setting), ''), '')
  FROM (
    SELECT name, setting FROM pg_catalog.pg_settings
    WHERE source = 'session' AND setting <> reset_val AND name NOT LIKE 'transaction%'
    UNION ALL SELECT 'session_authorization', session_user::text WHERE session_user <> 'postgres'
    UNION ALL SELECT 'role', current_setting('role') WHERE current_setting('role') <> 'none'
  ) AS changed`;

const RESET_SETTINGS = 'SET SESSION AUTHORIZATION postgres; RESET ROLE; RESET ALL;';

/** These timeouts end a session, and here that would end the database process. */
const CLEAR_FATAL_TIMEOUTS = `
  RESET idle_in_transaction_session_timeout; RESET idle_session_timeout; RESET transaction_timeout`;

const DROP_SESSION_OBJECTS = `
  DISCARD TEMP;
  DO $$ DECLARE statement text; BEGIN
    FOR statement IN SELECT name FROM pg_prepared_statements WHERE from_sql LOOP
      EXECUTE format('DEALLOCATE %I', statement);
    END LOOP;
  END $$`;

// Matched against the tags with which Postgres reports the commands that it has run.
const MAY_CHANGE_SETTINGS = /^(?:SET|RESET|DISCARD|DO|CALL)\b/;
const MAY_CREATE_SESSION_OBJECT = /^(?:PREPARE|CREATE TABLE|CREATE VIEW)$/;

/** The session state of one client. */
export interface ClientState {
  /** The statements that apply the client's settings. */
  settings: string;
  /** The last batch that may have changed them. Prisma repeats one after every transaction. */
  settingsBatch?: Buffer;
  hasSessionObjects?: boolean;
}

export interface BatchResponse {
  messages: Buffer[];
  commandTags: string[];
  /** From ReadyForQuery: idle, in a transaction, or in a failed one. Absent after a Flush. */
  status?: string;
}

/** PGlite's single session. A client's settings apply only while its batches run. */
export class SharedSession {
  readonly #database: PGlite;
  readonly #onNotification: (notification: Buffer) => void;
  /** The active settings. Undefined after a client may have changed them. */
  #settings: string | undefined = '';
  #isIdle = true;

  constructor(database: PGlite, onNotification: (notification: Buffer) => void) {
    this.#database = database;
    this.#onNotification = onNotification;
  }

  /** Must be called sequentially, and for the same client until a response has the idle status. */
  async run(client: ClientState, requests: Buffer[]): Promise<BatchResponse> {
    if (this.#isIdle && this.#settings !== client.settings) {
      await this.#query(RESET_SETTINGS + client.settings);
      this.#settings = client.settings;
    }

    const batch = Buffer.concat(requests);
    const response = await this.#execute(batch);
    const hasTag = (pattern: RegExp) => response.commandTags.some((tag) => pattern.test(tag));
    this.#isIdle = response.status === 'I';
    client.hasSessionObjects ||= hasTag(MAY_CREATE_SESSION_OBJECT);

    const isRepeat = this.#isIdle && client.settingsBatch?.equals(batch);
    if (!isRepeat && (hasTag(MAY_CHANGE_SETTINGS) || requests.some(hasSetConfigCall))) {
      this.#settings = undefined;
      client.settingsBatch = this.#isIdle ? batch : undefined;
      if (this.#isIdle || response.status === 'T') await this.#query(CLEAR_FATAL_TIMEOUTS);
    }
    // A transaction may yet undo a change, so settings are saved only once it has ended.
    if (this.#isIdle && this.#settings === undefined) {
      this.#settings = await this.#query(SAVE_SETTINGS);
      client.settings = this.#settings ?? '';
    }
    return response;
  }

  /** Resets the session after a client disconnects, including settings that a function changed. */
  async cleanUpAfter(client: ClientState): Promise<void> {
    await this.#query(RESET_SETTINGS + (client.hasSessionObjects ? DROP_SESSION_OBJECTS : ''));
    this.#settings = '';
  }

  async #query(sql: string): Promise<string | undefined> {
    return readFirstValue((await this.#execute(buildMessage('Q', `${sql}\0`))).messages);
  }

  async #execute(batch: Buffer): Promise<BatchResponse> {
    const reader = new MessageReader();
    await this.#database.execProtocolRawStream(batch, {
      syncToFs: false,
      // The bytes are a view of Postgres's own buffer, which it is about to reuse.
      onRawData: (bytes) => reader.push(Buffer.from(bytes)),
    });

    const response: BatchResponse = { messages: [], commandTags: [] };
    for (let next; (next = reader.read());) {
      const type = getMessageType(next);
      if (type === 'A') this.#onNotification(next);
      else response.messages.push(next);
      if (type === 'Z') response.status = getMessageBody(next).toString();
      if (type === 'C') response.commandTags.push(getMessageBody(next).toString().slice(0, -1));
    }
    return response;
  }
}

function hasSetConfigCall(request: Buffer): boolean {
  return (
    'QP'.includes(getMessageType(request)) &&
    /set_config/i.test(getMessageBody(request).toString('latin1'))
  );
}
