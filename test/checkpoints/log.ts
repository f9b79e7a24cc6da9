// In-memory checkpoints, and sites that send validators.
import { hash } from 'node:crypto';

/** A `checkpoint` option that starts with `chunks`. `stored` has those and the appended ones. */
export function createCheckpoint(chunks = []) {
  const stored = [...chunks];
  return { stored, checkpoint: { chunks, append: async (chunk) => void stored.push(chunk) } };
}

/** A route that responds with `getReply()` and an ETag of its body, or with HTTP 304. */
export const withEtag = (getReply) => (request, response) => {
  const reply = getReply();
  const { body, headers } = typeof reply === 'string' ? { body: reply } : reply;
  const etag = `"${hash('sha1', body)}"`;
  const isUnchanged = request.headers['if-none-match'] === etag;
  response.writeHead(isUnchanged ? 304 : 200, { ...headers, etag }).end(isUnchanged ? '' : body);
};

/** A result without the fields that depend on time. */
export const omitTimes = (result) =>
  JSON.parse(JSON.stringify(result, (key, value) => (key.endsWith('_ms') ? undefined : value)));
