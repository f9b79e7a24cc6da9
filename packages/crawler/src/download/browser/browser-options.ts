/** The browser that renders the pages that need JavaScript. */
export interface BrowserOptions {
  /** A Chromium or Chrome executable. The default is the first one on `PATH`. */
  executablePath?: string | undefined;
  /** The CDP URL of a browser that is already running. */
  endpoint?: string | undefined;
  /** `required` (the default) never starts Chromium without its sandbox; `preferred` may. */
  sandbox?: 'required' | 'preferred' | 'off' | undefined;
}
