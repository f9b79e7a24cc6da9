import type { BrowserOptions } from './browser-options.ts';
import type { CdpConnection } from './cdp-connection.ts';
import { openBrowser } from './open-browser.ts';

const browsersByOptions = new Map<string, SharedBrowser>();

/** The one browser of this process for a set of options. It runs while a map holds a reference. */
export class SharedBrowser {
  readonly #options: BrowserOptions;
  readonly #key: string;
  readonly #closeController = new AbortController();
  #connection: Promise<CdpConnection> | undefined;
  #referenceCount = 0;

  private constructor(options: BrowserOptions, key: string) {
    this.#options = options;
    this.#key = key;
  }

  /** Each call must be paired with `release`. */
  static acquire(options: BrowserOptions): SharedBrowser {
    const key = JSON.stringify([options.endpoint, options.executablePath, options.sandbox]);
    const browser = browsersByOptions.getOrInsertComputed(
      key,
      () => new SharedBrowser(options, key),
    );
    browser.#referenceCount += 1;
    return browser;
  }

  /** Starts the browser if it has not been started, has failed to start, or has exited. */
  connect(): Promise<CdpConnection> {
    if (this.#connection) return this.#connection;
    const reset = (): void => {
      this.#connection = undefined;
    };
    this.#connection = openBrowser(this.#options, this.#closeController.signal);
    this.#connection.then(({ browser }) => browser.signal.addEventListener('abort', reset), reset);
    return this.#connection;
  }

  release(): void {
    if (--this.#referenceCount > 0) return;
    browsersByOptions.delete(this.#key);
    this.#closeController.abort();
    this.#connection?.then((connection) => connection.close()).catch(() => {});
  }
}
