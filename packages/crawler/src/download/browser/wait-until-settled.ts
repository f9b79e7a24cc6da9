import { setTimeout as sleep } from 'node:timers/promises';
import type { PageTraffic } from './page-traffic.ts';
import type { PageState } from './reader-script.ts';

// Durations are sums of poll delays and not wall time, so they stretch when the CPU is busy.
const POLL_DELAY_MS = { initial: 25, later: 100 };
const INITIAL_POLL_COUNT = 12;
/** How long a page must have no request, timer or DOM change. */
const QUIET_MS = 50;
/** How long each kind of activity, which may never end, is awaited after the last new link. */
const MAX_WAIT_MS = {
  backgroundWork: 1000,
  unreadResponse: 2000,
  changingDom: 3000,
  loadingIndicator: 4000,
  timer: 4000,
  polling: 5000,
  thirdPartyRequest: 15_000,
};

/**
 * Polls a page until it has settled, and returns its state. Returns undefined if it navigates away.
 * `timeoutMs` excludes the time of requests to the site, which the host limiter may delay.
 */
export async function waitUntilSettled(
  poll: (delayMs: number) => Promise<PageState | undefined>,
  traffic: PageTraffic,
  timeoutMs: number,
): Promise<PageState | undefined> {
  const { navigationUrl } = traffic;
  let previous: PageState | undefined;
  let quietMs = 0;
  let sinceNewLinkMs = 0;
  for (let pollCount = 0, elapsedMs = 0; elapsedMs < timeoutMs; pollCount++) {
    const delayMs = pollCount < INITIAL_POLL_COUNT ? POLL_DELAY_MS.initial : POLL_DELAY_MS.later;
    const { eventCount } = traffic;
    const state = await poll(delayMs);
    if (traffic.navigationUrl !== navigationUrl) return undefined;
    const isWaitingForSite = traffic.pendingCounts.site > 0;
    if (!isWaitingForSite) elapsedMs += delayMs;
    if (!state) {
      await sleep(delayMs);
      continue;
    }

    const hasNewLink = state.linkCount !== previous?.linkCount;
    const hasActivity =
      state.hasChanged ||
      traffic.eventCount !== eventCount ||
      state.firedTimerCount !== (previous?.firedTimerCount ?? 0);
    previous = state;
    if (hasNewLink) traffic.resetRepeatCounts();
    quietMs = hasActivity || isWaitingForSite ? 0 : quietMs + delayMs;
    if (hasNewLink) sinceNewLinkMs = 0;
    else if (!isWaitingForSite) sinceNewLinkMs += delayMs;
    const maxWaitMs = Math.min(getMaxWaitMs(state, traffic, quietMs), timeoutMs / 2);
    if (!isWaitingForSite && sinceNewLinkMs >= maxWaitMs) return state;
  }
  throw new Error(`it was still loading after ${timeoutMs} ms (requestTimeout)`);
}

function getMaxWaitMs(state: PageState, traffic: PageTraffic, quietMs: number): number {
  if (traffic.pendingCounts.thirdParty > 0) return MAX_WAIT_MS.thirdPartyRequest;
  if (traffic.pendingCounts.polling > 0) return MAX_WAIT_MS.polling;
  if (state.pendingTimerCount > 0) return MAX_WAIT_MS.timer;
  if (state.isBlank || state.isLoading) return MAX_WAIT_MS.loadingIndicator;
  if (quietMs < QUIET_MS) return MAX_WAIT_MS.changingDom;
  if (traffic.isRendererLoading) return MAX_WAIT_MS.unreadResponse;
  return state.hasBackgroundWork ? MAX_WAIT_MS.backgroundWork : 0;
}
