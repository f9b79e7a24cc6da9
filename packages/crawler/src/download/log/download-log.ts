import { hash } from 'node:crypto';
import type { Clock } from '@mapmill/concurrency';
import type { HttpSession } from '@mapmill/http';
import { canFollowLinks, type MapJob } from '../../model/map-job.ts';
import type { PageRecord } from '../../model/page-record.ts';
import { FINGERPRINT_PREFIX } from '../../model/site-text.ts';
import type { LogAccess } from './log-access.ts';
import type { LogOptions } from './log-options.ts';
import { LogReader } from './log-reader.ts';
import { LogWriter } from './log-writer.ts';
import { downloadLoggedPage, type PageDownload } from './logged-page.ts';
import { renderLoggedSeed, type Rendering, type RenderingDownload } from './logged-rendering.ts';
import { LoggedSession } from './logged-session.ts';

/** The request headers that select a representation, and are never credentials. */
const NEGOTIATION_HEADERS = /^(?:user-agent|accept|accept-language)$/i;

/**
 * The results of a map's downloads, by URL. A map's result is a function of those, so a map resumes
 * by running again with its log in front of the network.
 */
export class DownloadLog implements LogAccess {
  readonly resumed = new LogReader();
  readonly previous = new LogReader();
  readonly writer: LogWriter | undefined;
  readonly replayedRecords = new WeakSet<object>();
  readonly #options: LogOptions;
  readonly #variant: string;
  readonly #group: string;

  /** `onError` receives a rejection of `checkpoint.append`. */
  constructor(job: MapJob, options: LogOptions, clock: Clock, onError: (error: unknown) => void) {
    const { checkpoint } = options;
    const variant = getVariant(job);
    this.#options = options;
    this.#variant = variant;
    this.#group = job.group;
    this.writer = checkpoint && new LogWriter({ checkpoint, variant, clock, onError });
  }

  async load(signal: AbortSignal): Promise<void> {
    const { checkpoint, revalidate } = this.#options;
    await this.resumed.load(checkpoint?.chunks ?? [], this.#variant, this.#group, signal);
    await this.previous.load(revalidate?.chunks ?? [], this.#variant, this.#group, signal);
  }

  wrapSession(session: HttpSession): LoggedSession {
    return new LoggedSession(this, session);
  }

  renderSeed<Result extends Rendering>(download: RenderingDownload<Result>): Promise<Result> {
    return renderLoggedSeed(this, download);
  }

  downloadPage(page: PageDownload): Promise<PageRecord> {
    return downloadLoggedPage(this, page);
  }
}

/** A digest of the options that affect a logged entry. It covers no value that may be a secret. */
function getVariant(job: MapJob): string {
  const { userAgent, headers = {}, checkPages, browserMode, respectRobotsTxt } = job.options;
  const { hostAliases, includeSubdomains } = job.options;
  const headerLines = Object.entries(headers)
    .map(([name, value]) => `${name.toLowerCase()}:${NEGOTIATION_HEADERS.test(name) ? value : ''}`)
    .toSorted();
  const request = [userAgent, headerLines, browserMode, respectRobotsTxt];
  const record = [checkPages, canFollowLinks(job), hostAliases, includeSubdomains];
  return hash('sha256', JSON.stringify([FINGERPRINT_PREFIX, request, record]), 'base64url');
}
