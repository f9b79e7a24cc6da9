import { open } from 'node:fs/promises';
import { FetchError, type HttpResponse } from '@mapmill/http';

const CHUNK_BYTES = 64 * 1024;

/** Passes a file to `read` as if `site` had served it from its root. */
export async function readLocalFile<T>(
  file: URL,
  site: URL,
  read: (response: HttpResponse) => Promise<T>,
): Promise<T> {
  const fail = (error: NodeJS.ErrnoException): never => {
    throw new FetchError('unreachable', `the file could not be read (${error.code})`);
  };
  const handle = await open(file).catch(fail);
  try {
    return await read({
      url: new URL(file.pathname.slice(file.pathname.lastIndexOf('/')), site),
      status: 200,
      headers: {},
      redirects: [],
      async read() {
        const { buffer, bytesRead } = await handle.read(Buffer.alloc(CHUNK_BYTES)).catch(fail);
        return bytesRead > 0 ? buffer.subarray(0, bytesRead) : undefined;
      },
      retryIfTransient() {},
      pauseUntil: (resumed) => resumed,
    });
  } finally {
    await handle.close();
  }
}
