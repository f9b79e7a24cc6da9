const GRACE_MS = 500;

/**
 * Exits if the process is still alive `GRACE_MS` after stderr is flushed. A pending browser
 * connection cannot be aborted, and would keep the process alive past `--deadline`.
 */
export function scheduleForcedExit(): void {
  setImmediate(() => {
    process.stderr.write('', () => setTimeout(() => process.exit(), GRACE_MS).unref());
  });
}
