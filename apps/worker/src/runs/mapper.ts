import { hash } from 'node:crypto';
import { findProxyPlan, buildProxyUrl, type CheckedUrl } from '@mapmill/contracts';
import {
  CrawlerClient,
  type CheckCallOptions,
  type CrawlerClientOptions,
  type MapCallOptions,
} from '@mapmill/crawler';
import { SHARED_ATTEMPTS, type ClaimedRun } from '@mapmill/store';
import type { Logger } from 'pino';
import type { WorkerContext } from '../context.ts';
import type { WorkerSettings } from '../settings.ts';
import { IsolatedMaps, type LinkStream, type MapHooks } from './isolated-maps.ts';

type RoutedRun = Pick<ClaimedRun, 'runId' | 'workspaceId' | 'config' | 'proxyPlan'>;

/** Maps claimed runs. The runs share one `CrawlerClient`, and therefore its host limiter. */
export class Mapper {
  readonly #settings: WorkerSettings;
  readonly #logger: Logger;
  readonly #client: CrawlerClient;
  readonly #isolated: IsolatedMaps;

  constructor({ settings, logger, hostCoordinator }: WorkerContext) {
    const clientOptions: CrawlerClientOptions = {
      allowNetworks: settings.allowNetworks,
      browser: {
        executablePath: settings.browserPath,
        endpoint: settings.browserEndpoint,
        sandbox: settings.browserSandbox,
      },
      budget: {
        sockets: settings.workerSockets,
        bufferedBytes: settings.workerBufferMib * 2 ** 20,
        // A fleet uses its cores by running more workers.
        parserThread: false,
      },
    };
    this.#settings = settings;
    this.#logger = logger;
    this.#client = new CrawlerClient({
      ...clientOptions,
      budget: { ...clientOptions.budget, hostCoordinator },
    });
    this.#isolated = new IsolatedMaps(clientOptions, hostCoordinator);
  }

  get budgetSpent(): boolean {
    return this.#client.budgetSpent;
  }

  /** An isolated run ignores `revalidate`, and downloads everything. */
  streamLinks(
    run: ClaimedRun,
    { revalidate, ...hooks }: MapHooks & Pick<MapCallOptions, 'revalidate'>,
  ): LinkStream {
    const { proxy: _proxy, ...config } = run.config;
    const options = { ...config, ...this.#getRoute(run) };

    if (run.lostAttempts < SHARED_ATTEMPTS) {
      return this.#client.links(run.seed, { ...options, ...hooks, revalidate });
    }
    return this.#isolated.streamLinks(run, options, hooks, (childPid) => {
      this.#logger.info({ runId: run.runId, childPid }, 'run isolated');
    });
  }

  /** Requests `urls` through the run's proxy. */
  checkUrls(run: RoutedRun, urls: string[], options: CheckCallOptions): Promise<CheckedUrl[]> {
    return this.#client.check(urls, { ...options, ...this.#getRoute(run) });
  }

  close(): Promise<void> {
    return this.#client.close();
  }

  /** Throws if the run's proxy plan no longer exists, instead of connecting directly. */
  #getRoute(run: RoutedRun) {
    const { proxy = {} } = run.config;
    const plan = findProxyPlan(this.#settings.proxyPlans, run.proxyPlan);
    // Two workspaces that choose the same session id must not share an exit address.
    const session = hash('sha256', `${run.workspaceId}:${proxy.sessionId ?? run.runId}`);
    return { proxyUrl: buildProxyUrl(plan, proxy, session.slice(0, 16)), group: run.workspaceId };
  }
}
