import { once } from 'node:events';
import { stripFragment } from '@mapmill/urls';
import pTimeout from 'p-timeout';
import {
  CommandError,
  SessionClosedError,
  type CdpConnection,
  type CdpSession,
} from './cdp-connection.ts';
import { INSTRUMENTATION_SCRIPT } from './instrumentation-script.ts';
import { READER_SCRIPT, type PageReader } from './reader-script.ts';

/** Tall, so that most pages that render their content on intersection need no scrolling. */
const VIEWPORT = { width: 1280, height: 4000, deviceScaleFactor: 1, mobile: false };
/** Nothing is displayed, so pages are painted as small as possible. */
const PAINT_SCALE = 0.05;

/** Only the start and the end of each request are used, so no body is retained or reported. */
const NETWORK_OPTIONS = { maxTotalBufferSize: 1, maxResourceBufferSize: 1, maxPostDataSize: 1 };

/** A browser tab that loads one page after another. */
export class Tab {
  readonly session: CdpSession;
  /** Also the ID of the tab's target. */
  readonly mainFrameId: string;
  loadCount = 0;
  readonly #connection: CdpConnection;
  #documentUrl = '';
  /** The isolated world in which `READER_SCRIPT` has run, for the current document. */
  #readerContextId: number | undefined;

  private constructor(connection: CdpConnection, session: CdpSession, targetId: string) {
    this.#connection = connection;
    this.session = session;
    this.mainFrameId = targetId;
    session.events.on('Page.javascriptDialogOpening', ({ type }) =>
      session.notify('Page.handleJavaScriptDialog', { accept: type === 'beforeunload' }),
    );
    session.events.on('Page.frameNavigated', ({ frame }) => {
      if (frame.id !== targetId) return;
      this.#documentUrl = frame.url;
      this.#readerContextId = undefined;
      (session.events as NodeJS.EventEmitter).emit('commit');
    });
    session.events.on('Page.navigatedWithinDocument', ({ frameId, url }) => {
      if (frameId === targetId) this.#documentUrl = stripFragment(url);
    });
    // Between two pages, nothing else responds to a request.
    session.events.on('Fetch.requestPaused', ({ requestId }) => {
      if (session.events.listenerCount('Fetch.requestPaused') > 1) return;
      session.notify('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
    });
  }

  static async open(connection: CdpConnection, browserContextId: string, userAgent: string) {
    const target = { url: 'about:blank', browserContextId, background: true };
    const { targetId } = await connection.browser.send('Target.createTarget', target);
    const session = await connection.attach(targetId);
    const tab = new Tab(connection, session, targetId);
    await Promise.all([
      session.send('Page.enable'),
      session.send('Fetch.enable', {}),
      session.send('Network.enable', NETWORK_OPTIONS),
      session.send('Emulation.setUserAgentOverride', { userAgent }),
      session.send('Emulation.setDeviceMetricsOverride', {
        ...VIEWPORT,
        scale: PAINT_SCALE,
        dontSetVisibleSize: true,
      }),
      // Otherwise a background tab gets no animation frames.
      session.send('Emulation.setFocusEmulationEnabled', { enabled: true }),
      session.send('Page.addScriptToEvaluateOnNewDocument', { source: INSTRUMENTATION_SCRIPT }),
    ]);
    return tab;
  }

  /** Loads `url` as a new document. Resolves when it is committed, or when `signal` aborts. */
  async load(url: URL, signal: AbortSignal): Promise<void> {
    this.loadCount += 1;
    const committed = once(this.session.events, 'commit', { signal }).catch(() => {});
    // `Page.navigate` would keep the document, and with it the state of the previous route.
    if (url.hash && stripFragment(url.href) === this.#documentUrl) {
      const href = JSON.stringify(url.href);
      await this.session.send('Runtime.evaluate', {
        expression: `history.scrollRestoration = 'manual'; History.prototype.replaceState.call(history, null, '', ${href}); location.reload()`,
      });
    } else {
      const { errorText } = await this.session.send('Page.navigate', { url: url.href });
      if (errorText) throw new Error(`its navigation failed with ${errorText}`);
    }
    await committed;
    this.session.signal.throwIfAborted();
  }

  /** Throws a `SessionClosedError` if the previous page's scripts block the tab. */
  async assertResponsive(timeoutMs: number): Promise<void> {
    if (this.loadCount === 0) return;
    const expression = "try { sessionStorage.clear(); } catch {} name = ''";
    await pTimeout(this.session.send('Runtime.evaluate', { expression }), {
      milliseconds: timeoutMs,
      message: new SessionClosedError('its tab did not respond'),
    });
  }

  /** Calls a method of `READER_SCRIPT`. Returns undefined between two documents. */
  async callReader<Method extends keyof PageReader>(
    method: Method,
    ...args: Parameters<PageReader[Method]>
  ): Promise<ReturnType<PageReader[Method]> | undefined> {
    try {
      const installation = this.#readerContextId === undefined ? READER_SCRIPT : '';
      const contextId = (this.#readerContextId ??= await this.#createIsolatedWorld());
      const { result, exceptionDetails } = await this.session.send('Runtime.evaluate', {
        expression: `${installation}; globalThis.reader.${method}(...${JSON.stringify(args)})`,
        contextId,
        awaitPromise: true,
        returnByValue: true,
      });
      if (!exceptionDetails) return result.value as ReturnType<PageReader[Method]>;
    } catch (error) {
      if (!(error instanceof CommandError)) throw error;
    }
    this.#readerContextId = undefined;
    return undefined;
  }

  close(): void {
    this.session.close('its tab was closed');
    this.#connection.browser.notify('Target.closeTarget', { targetId: this.mainFrameId });
  }

  async #createIsolatedWorld(): Promise<number> {
    const params = { frameId: this.mainFrameId, worldName: 'mapmill' };
    return (await this.session.send('Page.createIsolatedWorld', params)).executionContextId;
  }
}
