// Node's parser rejects some response heads that browsers accept, even with `insecureHTTPParser`.
import type { Readable } from 'node:stream';

const HEAD_END = /\n\r?\n/;
const HEADER_LINE = /^([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)$/s;

/**
 * Normalizes the first response head on `socket` before Node parses it. The socket must not be
 * reused: if the server frames the body differently, its remainder would become the next response.
 */
export function repairResponseHead(socket: Readable, maxBytes: number): void {
  const push = socket.push.bind(socket);
  let [text, tail] = ['', ''];
  socket.push = (chunk: Buffer | null) => {
    const chunkText = chunk?.toString('latin1') ?? '';
    text += chunkText;
    tail = tail.slice(-2) + chunkText;
    if (chunk && !HEAD_END.test(tail) && text.length <= maxBytes) return true;

    socket.push = push;
    const headEnd = HEAD_END.exec(text);
    const head = headEnd ? normalizeHead(text.slice(0, headEnd.index)) : '';
    const rest = text.slice(headEnd ? headEnd.index + headEnd[0].length : 0);
    push(Buffer.from(head, 'latin1'));
    if (/^\S+ 1\d\d/.test(head)) repairResponseHead(socket, maxBytes - head.length);
    // In a microtask, so that many interim responses in one chunk do not overflow the stack.
    queueMicrotask(() => {
      socket.push(Buffer.from(rest, 'latin1'));
      if (!chunk) socket.push(null);
    });
    return true;
  };
}

/** Conflicting `Content-Length` values are kept, so that Node rejects them as browsers do. */
function normalizeHead(head: string): string {
  const [statusLine = '', ...lines] = head.trim().split(/\r?\n(?![ \t])/);
  const headerLines = lines.flatMap((line) => {
    const [, name, value = ''] = HEADER_LINE.exec(line) ?? [];
    if (!name) return [];
    if (name.toLowerCase() !== 'content-length') return `${name}:${value}`;
    return value.split(',').map((length) => `Content-Length: ${length.trim()}`);
  });
  return [statusLine.replace(/[ \t]+/g, ' '), ...new Set(headerLines), '\r\n'].join('\r\n');
}
