/**
 * Writes `chunks` with backpressure. Resolves to false if the reader closed the pipe, as `head`
 * does, which is not an error.
 */
export async function writeToStdout(
  chunks: AsyncIterable<string> | Iterable<string>,
): Promise<boolean> {
  // The write callback receives the error. An unhandled `error` event would crash the process.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

  for await (const chunk of chunks) {
    const error = await new Promise<NodeJS.ErrnoException | null | undefined>((resolve) => {
      process.stdout.write(chunk, resolve);
    });
    if (error?.code === 'EPIPE' || error?.code === 'ECONNRESET') return false;
    if (error) throw new Error(`Cannot write the output: ${error.message}`, { cause: error });
  }
  return true;
}
