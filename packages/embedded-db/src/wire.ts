// The part of Postgres's wire protocol that the bridge must understand.

export const SSL_REQUEST = Buffer.from([0, 0, 0, 8, 0x04, 0xd2, 0x16, 0x2f]);

/** A message is a type letter, a length that counts itself, and a body. */
export function buildMessage(type: string, body: Buffer | string = ''): Buffer {
  const bytes = Buffer.from(body);
  const header = Buffer.from(`${type}\0\0\0\0`);
  header.writeInt32BE(bytes.length + 4, 1);
  return Buffer.concat([header, bytes]);
}

export const getMessageType = (message: Buffer): string =>
  String.fromCharCode(message.readUInt8(0));

export const getMessageBody = (message: Buffer): Buffer => message.subarray(5);

/** The value of a single-column result. */
export function readFirstValue(response: Buffer[]): string | undefined {
  const row = response.find((part) => getMessageType(part) === 'D');
  // A row starts with its number of columns and the length of the first.
  return row && getMessageBody(row).toString('utf8', 6);
}

/** AuthenticationOk and ReadyForQuery. The socket's private directory controls access. */
export const buildStartupResponse = (): Buffer =>
  Buffer.concat([buildMessage('R', '\0\0\0\0'), buildMessage('Z', 'I')]);

/** Splits a byte stream into messages. A large message is copied once, when it is complete. */
export class MessageReader {
  #chunks: Buffer[] = [];
  #bufferedBytes = 0;

  push(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#bufferedBytes += chunk.length;
  }

  /** The messages that open a connection have no type letter. */
  read({ typed } = { typed: true }): Buffer | undefined {
    const typeBytes = typed ? 1 : 0;
    const header = this.#peek(typeBytes + 4);
    if (!header) return undefined;

    const size = typeBytes + Math.max(4, header.readInt32BE(typeBytes));
    const buffer = this.#peek(size);
    if (!buffer) return undefined;

    if (buffer.length === size) this.#chunks.shift();
    else this.#chunks[0] = buffer.subarray(size);
    this.#bufferedBytes -= size;
    return buffer.subarray(0, size);
  }

  #peek(bytes: number): Buffer | undefined {
    if (this.#bufferedBytes < bytes) return undefined;
    if ((this.#chunks[0]?.length ?? 0) < bytes) this.#chunks = [Buffer.concat(this.#chunks)];
    return this.#chunks[0];
  }
}

/**
 * Clients share one session, and so one namespace of prepared statements. This puts `prefix` before
 * the statement's name in a Parse, Bind, Describe or Close message, and reports the new name.
 */
export function addStatementPrefix(message: Buffer, prefix: string) {
  const type = getMessageType(message);
  const body = getMessageBody(message);
  let start: number | undefined;
  if (type === 'P') start = 0;
  else if (type === 'B') start = body.indexOf(0) + 1;
  else if ('DC'.includes(type) && body.toString('latin1', 0, 1) === 'S') start = 1;
  if (start === undefined || body[start] === 0) return undefined;

  const parts = [body.subarray(0, start), Buffer.from(prefix), body.subarray(start)];
  return {
    renamed: buildMessage(type, Buffer.concat(parts)),
    name: prefix + body.toString('utf8', start, body.indexOf(0, start)),
  };
}
