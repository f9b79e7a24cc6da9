// Connection exceptions, insufficient resources, operator intervention, and writes to a standby.
// Excludes 08P01, which PgBouncer also uses for a wrong password or database.
const OUTAGE_STATE = /^(?:080|53|57|25006|25P03)/;
const NETWORK_CODE = /^(?:ECONN|EPIPE|ETIMEDOUT|E(?:HOST|NET)UNREACH|EAI_AGAIN)/;
// pg has no code for a lost connection or a timeout, and PgBouncer none of its own for an outage.
const OUTAGE_MESSAGE =
  /^(?:Connection terminated|Client has encountered a connection error|timeout expired|server conn crashed|server login has been failing|pgbouncer cannot connect|query_wait_timeout|client_login_timeout)/;

/** Whether Postgres is unreachable or temporarily unavailable, so that a retry may succeed. */
export function isDatabaseOutage(error: unknown): boolean {
  return listCauses(error).some(
    (cause) =>
      cause.kind === 'sql_connection' ||
      // Prisma's code for a connection that was lost between two statements, such as before COMMIT.
      cause.code === 'DRIVER.NOT_CONNECTED' ||
      OUTAGE_STATE.test(cause.sqlState ?? cause.code ?? '') ||
      NETWORK_CODE.test(cause.code ?? '') ||
      // The Unix socket does not exist yet.
      (cause.code === 'ENOENT' && cause.syscall === 'connect') ||
      OUTAGE_MESSAGE.test(cause.message),
  );
}

export function isUniqueViolation(error: unknown): boolean {
  return listCauses(error).some((cause) => cause.sqlState === '23505');
}

/** Returns the root cause's message, which Prisma wraps in a generic one. */
export function describeDatabaseError(error: unknown): string {
  const root = listCauses(error).at(-1);
  return root?.message || root?.code || String(error);
}

type DriverError = NodeJS.ErrnoException & { kind?: string; sqlState?: string };

function listCauses(error: unknown): DriverError[] {
  return error instanceof Error ? [error, ...listCauses(error.cause)] : [];
}
