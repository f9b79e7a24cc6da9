import { stripWww } from '@mapmill/contracts';
import { decodeEscapes, stripFragment } from '@mapmill/urls';
import type { Protocol } from 'devtools-protocol';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';
import type { Resource, ResourceLoader } from './resource-loader.ts';
import type { Tab } from './tab.ts';

const MAX_REQUESTS = 2000;
const MAX_BYTES = 100 * 1024 * 1024;
/** More requests for one path, without a new link in between, are treated as polling. */
const MAX_REPEATED_REQUESTS = 3;

/** Images, fonts and beacons add no link. Script loaders wait for their style sheets. */
const LOADED_TYPES = new Set(['Document', 'Script', 'Stylesheet', 'XHR', 'Fetch', 'Other']);
/** The favicon and event streams have one of `LOADED_TYPES`. */
const IGNORED_ACCEPT = /^(?:image\/|text\/event-stream)/;
const PREFETCH_HEADER = /^(?:(?:sec-)?purpose|next-router-prefetch)$/;
/** These describe the encoded body or the connection, and the browser receives the decoded body. */
const WIRE_HEADER = /^(?:content-encoding|content-length|transfer-encoding|connection|alt-svc)$/;

type PausedRequest = Protocol.Fetch.RequestPausedEvent;

/** `site`: a document, or a request to the page's site. `polling`: see `MAX_REPEATED_REQUESTS`. */
type RequestKind = 'site' | 'thirdParty' | 'polling';

export interface TrafficOptions {
  url: URL;
  /** The response for `url`, if it has been downloaded already. */
  document: Resource | undefined;
  loader: ResourceLoader;
  onWebSocket: (url: URL) => void;
}

/** Responds to the requests of one page load, so that the browser makes no HTTP connection. */
export class PageTraffic implements Disposable {
  /** The number of requests that this process has yet to respond to. */
  readonly pendingCounts: Record<RequestKind, number> = { site: 0, thirdParty: 0, polling: 0 };
  /** Incremented whenever a request starts or ends. */
  eventCount = 0;
  /** If false, a navigation to another URL is aborted and sets `navigationUrl`. */
  followsNavigation = false;
  navigationUrl: URL | undefined;
  /** The response for the current document. */
  document: Resource | undefined;
  /** Clauses that describe the first failure of a script or of data. */
  readonly failures: { site?: string; thirdParty?: string } = {};

  readonly #tab: Tab;
  readonly #options: TrafficOptions;
  readonly #listeners = new DisposableStack();
  readonly #documentFailure = new AbortController();
  /** The requests whose responses the renderer process has yet to receive completely. */
  readonly #unfinishedIds = new Set<string>();
  readonly #countsByPath = new Map<string, number>();
  #requestCount = 0;
  #bytes = 0;

  constructor(tab: Tab, options: TrafficOptions) {
    this.#tab = tab;
    this.#options = options;
    const setUnfinished = (id: string, isUnfinished: boolean): void => {
      this.eventCount += 1;
      if (isUnfinished) this.#unfinishedIds.add(id);
      else this.#unfinishedIds.delete(id);
    };
    this.#listen('Fetch.requestPaused', (paused) => void this.#respond(paused));
    this.#listen('Network.requestWillBeSent', ({ requestId, type = 'Other' }) => {
      if (type !== 'Document' && LOADED_TYPES.has(type)) setUnfinished(requestId, true);
    });
    this.#listen('Network.loadingFinished', ({ requestId }) => setUnfinished(requestId, false));
    this.#listen('Network.loadingFailed', ({ requestId }) => setUnfinished(requestId, false));
    this.#listen('Page.frameRequestedNavigation', ({ frameId }) => {
      if (frameId === tab.mainFrameId) setUnfinished(frameId, true);
    });
    this.#listen('Page.frameNavigated', ({ frame }) => {
      if (frame.id === tab.mainFrameId) this.#unfinishedIds.clear();
    });
    this.#listen('Network.webSocketCreated', ({ url }) => {
      const target = URL.parse(url.replace(/^ws/, 'http'));
      if (target) options.onWebSocket(target);
    });
  }

  /** Aborted if a document could not be downloaded. */
  get signal(): AbortSignal {
    return this.#documentFailure.signal;
  }

  /**
   * Whether the renderer is still loading something. Its events are ordered with the results of
   * polls, so this is reliable when a busy CPU delays the delivery of a request or a response.
   */
  get isRendererLoading(): boolean {
    return this.#unfinishedIds.size > 0;
  }

  /** Call it when the page has made progress, since its requests were then not polling. */
  resetRepeatCounts(): void {
    this.#countsByPath.clear();
  }

  [Symbol.dispose](): void {
    this.#listeners.dispose();
  }

  #listen<Name extends keyof ProtocolMapping.Events>(
    name: Name,
    listener: (...args: ProtocolMapping.Events[Name]) => void,
  ): void {
    const events: NodeJS.EventEmitter = this.#tab.session.events;
    const untyped = listener as (...args: unknown[]) => void;
    events.on(name, untyped);
    this.#listeners.defer(() => events.off(name, untyped));
  }

  async #respond(paused: PausedRequest): Promise<void> {
    const { session } = this.#tab;
    const { requestId } = paused;
    const resource = await this.#load(paused);
    this.eventCount += 1;
    if (resource) {
      const response = session.send('Fetch.fulfillRequest', {
        requestId,
        responseCode: resource.status,
        // Chromium rejects a status for which it has no default phrase.
        responsePhrase: 'Response',
        responseHeaders: listHeaders(resource),
        body: resource.body.toString('base64'),
      });
      if (await response.catch(() => undefined)) return;
    }
    session.notify('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
  }

  async #load(paused: PausedRequest): Promise<Resource | undefined> {
    const { request, resourceType, frameId } = paused;
    const url = URL.parse(request.url);
    const headers = Object.fromEntries(
      Object.entries(request.headers).map(([name, value]) => [name.toLowerCase(), value]),
    );
    if (!url?.protocol.startsWith('http') || !isNeeded(resourceType, headers)) return undefined;
    // Before `document` is set, the requests come from the tab's previous page.
    if (resourceType !== 'Document') return this.document && this.#fetch(url, headers, paused);
    if (frameId !== this.#tab.mainFrameId) return undefined;

    const isOwnUrl =
      decodeEscapes(url.href) === decodeEscapes(stripFragment(this.#options.url.href));
    if (!this.document && !isOwnUrl) return undefined;
    if (this.document && !this.followsNavigation && !(isOwnUrl && !this.navigationUrl)) {
      this.navigationUrl ??= new URL(request.urlFragment ?? '', url);
      this.#unfinishedIds.delete(frameId);
      return undefined;
    }
    const downloaded = this.document ? undefined : this.#options.document;
    const resource = downloaded ?? (await this.#fetch(url, headers, paused));
    this.document = resource ?? this.document;
    this.#unfinishedIds.add(frameId);
    return resource;
  }

  async #fetch(
    url: URL,
    headers: Record<string, string>,
    { request: { method, postDataEntries }, resourceType }: PausedRequest,
  ): Promise<Resource | undefined> {
    if (++this.#requestCount > MAX_REQUESTS || this.#bytes > MAX_BYTES) {
      this.failures.site ??= `it exceeded ${MAX_REQUESTS} requests or ${MAX_BYTES} bytes`;
      return undefined;
    }
    const siteHost = stripWww(this.#options.url.hostname);
    const isSameSite = resourceType === 'Document' || `.${url.hostname}`.endsWith(`.${siteHost}`);
    const party = isSameSite ? 'site' : 'thirdParty';
    const path = url.origin + url.pathname;
    const repeatCount = (this.#countsByPath.get(path) ?? 0) + 1;
    this.#countsByPath.set(path, repeatCount);
    const kind = repeatCount > MAX_REPEATED_REQUESTS ? 'polling' : party;
    const recordFailure = (cause: string): void => {
      if (resourceType !== 'Stylesheet') this.failures[party] ??= `${path} failed (${cause})`;
    };

    const chunks = postDataEntries?.map(({ bytes = '' }) => Buffer.from(bytes, 'base64'));
    const body = chunks && Buffer.concat(chunks);
    const isCacheable = resourceType === 'Script' || resourceType === 'Stylesheet';
    this.pendingCounts[kind] += 1;
    try {
      const resource = await this.#options.loader.load({ url, method, headers, body, isCacheable });
      const { status } = resource;
      this.#bytes += resource.body.length;
      // A 4xx response for data is often intended, as for a visitor who is not signed in.
      const isFailure = status >= (resourceType === 'Script' ? 400 : 500) || status === 429;
      if (isFailure) recordFailure(`HTTP ${status}`);
      return resource;
    } catch (error) {
      if (resourceType === 'Document') this.#documentFailure.abort(error);
      recordFailure((error as Error).message);
      return undefined;
    } finally {
      this.pendingCounts[kind] -= 1;
    }
  }
}

function isNeeded(resourceType: string, headers: Record<string, string>): boolean {
  if (Object.keys(headers).some((name) => PREFETCH_HEADER.test(name))) return false;
  return LOADED_TYPES.has(resourceType) && !IGNORED_ACCEPT.test(headers['accept'] ?? '');
}

/** Node decodes header values as Latin-1, and CDP expects UTF-8. */
function listHeaders({ headers }: Resource): Protocol.Fetch.HeaderEntry[] {
  return Object.entries(headers)
    .filter(([name]) => !WIRE_HEADER.test(name))
    .flatMap(([name, values = []]) =>
      [values].flat().map((value) => ({ name, value: Buffer.from(value, 'latin1').toString() })),
    );
}
