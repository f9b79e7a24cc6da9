import { isCrawl, type CheckOptions, type Link, type ResolvedMapOptions } from '@mapmill/contracts';
import { getPageKey } from '@mapmill/urls';
import { classifyResponse, isSiteFailing, type PageResponse, type Verdict } from './responses.ts';

const CONTROL_PAGE_COUNT = 5;
/** The timeout of each list of requests. The pages that it does not reach wait for the next check. */
const TIMEOUT_MS = 120_000;

/** Requests `urls`, and returns one response for each, in order. */
export type RequestPages = (urls: string[]) => Promise<PageResponse[]>;

/** The requests that decide what happened to the pages that have left a list. */
export interface VerificationPlan {
  urls: string[];
  /** Pages that are still listed. If they fail too, the site is failing and nothing is removed. */
  controlUrls: string[];
}

/** Verdicts by URL. A page without one was not requested. */
export type Verdicts = ReadonlyMap<string, Verdict>;

/** The options with which the pages of the site at `seed` are requested. */
export function getVerificationOptions(
  options: Pick<
    ResolvedMapOptions,
    | 'userAgent'
    | 'headers'
    | 'requestTimeout'
    | 'maxRequestsPerSecond'
    | 'respectRobotsTxt'
    | 'followLinks'
    | 'checkPages'
  >,
  seed: string,
): CheckOptions {
  const { userAgent, headers, requestTimeout, maxRequestsPerSecond } = options;
  // `respectRobotsTxt: false` is the default of a map that fetches no pages, and explicit in a crawl.
  const respectRobotsTxt = !isCrawl(options) || options.respectRobotsTxt !== false;
  return {
    userAgent,
    headers,
    headerOrigins: [seed],
    requestTimeout,
    maxRequestsPerSecond,
    respectRobotsTxt,
    timeout: TIMEOUT_MS,
  };
}

/**
 * Selects control pages at equal intervals. Another `offset` selects other pages, so that a few
 * dead entries cannot block every check. The seed page is the last resort, because a cache often
 * serves it during an outage.
 */
export function selectControlUrls(
  listed: readonly Link[],
  siteUrl: string | undefined,
  offset: number,
): string[] {
  const seedKey = siteUrl && getPageKey(siteUrl);
  const count = Math.min(listed.length, CONTROL_PAGE_COUNT);
  const urls = Array.from({ length: count }, (_, index) => {
    return listed[(offset + Math.floor((index * listed.length) / count)) % listed.length]!.url;
  }).filter((url) => getPageKey(url) !== seedKey);
  return urls.length === 0 && siteUrl ? [siteUrl] : urls;
}

/**
 * Requests the pages of `plan`. The control pages are requested first, and again before a removal
 * is accepted, because an outage may begin or end in between.
 */
export async function verifyPages(
  { urls, controlUrls }: VerificationPlan,
  requestPages: RequestPages,
): Promise<Verdicts> {
  async function areControlsFailing(others: Verdict[]): Promise<boolean> {
    const controls = (await requestPages(controlUrls)).filter(
      (row) => row.outcome !== 'disallowed',
    );
    return isSiteFailing(controls.map(classifyResponse), others);
  }

  if (urls.length === 0) return new Map();
  if (await areControlsFailing([])) {
    return new Map(urls.map((url) => [url, { kind: 'unconfirmed', reason: 'site_failing' }]));
  }
  const verdicts = (await requestPages(urls)).map(classifyResponse);
  const isOutage =
    verdicts.some(({ kind }) => kind === 'removed') && (await areControlsFailing(verdicts));
  return new Map(
    verdicts.map((verdict, index): [string, Verdict] => [
      urls[index]!,
      isOutage && verdict.kind === 'removed'
        ? { kind: 'unconfirmed', reason: 'site_failing', response: verdict.response }
        : verdict,
    ]),
  );
}
