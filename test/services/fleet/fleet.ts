// An API and workers as separate processes, on real Postgres and Redis.
import { runCli } from '../../support/cli.ts';
import { startProcess } from '../../support/server.ts';
import { startServices } from '../../support/services.ts';

// Records every transition to a final status, to detect a run that ended twice.
const RECORD_TERMINATIONS = `
  CREATE TABLE endings (run_id uuid);
  CREATE FUNCTION record_ending() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN INSERT INTO endings VALUES (NEW.id); RETURN NULL; END';
  CREATE TRIGGER record_ending AFTER UPDATE OF status ON runs FOR EACH ROW
    WHEN (NEW.status NOT IN ('pending', 'processing') OR OLD.completed_at IS NOT NULL)
    EXECUTE FUNCTION record_ending();`;

const INVARIANT_VIOLATIONS = `
  WITH ended AS (SELECT * FROM runs WHERE completed_at IS NOT NULL)
  SELECT id, 'did not end exactly once' AS fault FROM ended
  LEFT JOIN (SELECT run_id AS id, count(*) FROM endings GROUP BY 1) AS seen USING (id)
  WHERE count IS DISTINCT FROM 1
  UNION ALL
  SELECT id, 'is charged wrongly' FROM ended
  WHERE (SELECT sum(amount_millis) FROM ledger WHERE run_id = ended.id)
    IS DISTINCT FROM CASE WHEN status = 'completed' THEN -1000 ELSE 0 END
  UNION ALL
  SELECT id, 'has missing or stray links' FROM ended
  WHERE (SELECT coalesce(sum(count), 0) FROM link_chunks WHERE run_id = ended.id)
    <> coalesce((summary ->> 'total')::int, 0)
  UNION ALL
  SELECT id, 'has a checkpoint that nothing can continue' FROM ended
  WHERE (status <> 'completed' OR checkpoint_epoch IS NULL) AND batch_id IS NULL
    AND EXISTS (SELECT FROM checkpoint_chunks WHERE run_id = ended.id)
  UNION ALL
  SELECT id, 'has a balance that is not its ledger' FROM workspaces WHERE balance_millis <> (
    SELECT coalesce(sum(amount_millis), 0) FROM ledger WHERE workspace_id = workspaces.id AND metered
  )`;

/** `settings` go to every process. No process is started yet; the first workspace is metered. */
export async function createFleet(settings: Record<string, string>) {
  const services = await startServices();
  const env = { ...services.env, ...settings };
  const running = new Set<Awaited<ReturnType<typeof startProcess>>>();

  async function start(command: string, moreSettings = {}) {
    const started = await startProcess(command, { ...env, ...moreSettings });
    running.add(started);
    void started.exited.then(() => running.delete(started));
    return started;
  }
  const killAll = () => Promise.all([...running].map((started) => started.stop('SIGKILL')));

  for (const command of [['migrate'], ['workspaces', 'grant', 'default', '1000000']]) {
    const { code, stderr } = await runCli(command, { env });
    if (code !== 0) throw new Error(stderr);
  }
  await services.postgres.query(RECORD_TERMINATIONS);

  return {
    ...services,
    env,
    startApi: (moreSettings = {}) => start('api', moreSettings),
    startWorker: (moreSettings = {}) => start('worker', moreSettings),
    killAll,
    /** Returns the invariant violations of ended runs, link chunks, the ledger and balances. */
    faults: () => services.postgres.query(INVARIANT_VIOLATIONS),
    async stop() {
      await killAll();
      await services.stop();
    },
  };
}
