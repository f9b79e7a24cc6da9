// Starts one server and one Chromium per test file. Every test also asserts that its pages logged
// no errors and sent no requests to other origins.
import { execFileSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { API_KEY, startServer } from '../../support/server.ts';
import {
  createGate,
  buildHtmlPage,
  buildPageUrls,
  startSite,
  buildUrlset,
} from '../../support/site.ts';

/** A host name for the server that, unlike 127.0.0.1, is not a secure context. */
export const INSECURE_HOST = 'mapmill.test';

export const PHONE = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };

const TIMEOUT_MS = 30_000;

function launchChromium() {
  return chromium.launch({
    executablePath: execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: [
      `--host-resolver-rules=MAP ${INSECURE_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`,
    ],
  });
}

export function useDashboard(settings = {}) {
  const errors = [];
  const expectedErrors = [];
  const sites = [];
  const dashboard = {
    server: undefined,
    api: undefined,
    open,
    addSite,
    addBlockedSite,
    createKey,
    expectFailedRequests,
  };
  let browser;

  beforeAll(async () => {
    [dashboard.server, browser] = await Promise.all([startServer(settings), launchChromium()]);
    dashboard.api = dashboard.server.api;
  });

  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    const expected = expectedErrors.splice(0);
    const unexpected = errors
      .splice(0)
      .filter((error) => !expected.some((text) => error.includes(text)));
    expect(unexpected).toEqual([]);
  });

  afterAll(() =>
    Promise.all([browser?.close(), dashboard.server?.stop(), ...sites.map((site) => site.close())]),
  );

  /** Opens a page in a new profile, signed in with `key` unless that is null. */
  async function open(path, { key = API_KEY, host = '127.0.0.1', ...options } = {}) {
    const origin = dashboard.server.origin.replace('127.0.0.1', host);
    const context = await browser.newContext({
      baseURL: origin,
      reducedMotion: 'reduce',
      ...options,
    });
    context.setDefaultTimeout(TIMEOUT_MS);
    context.on('weberror', (error) => errors.push(String(error.error())));
    context.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    context.on('request', (request) => {
      if (![origin, dashboard.server.origin].includes(new URL(request.url()).origin))
        errors.push(`Unexpected request to ${request.url()}`);
      // A request in flight may arrive after its session, run or monitor is deleted.
      if (request.method() === 'DELETE') expectedErrors.push('401', '404', '410');
    });

    const page = await context.newPage();
    await page.goto(path);
    if (key !== null) await signIn(page, key);
    return page;
  }

  /** Starts a site whose sitemap contains `buildEntries(origin)`. */
  async function addSite(buildEntries, moreRoutes = (_origin) => ({})) {
    const site = await startSite((origin) => ({
      '/': buildHtmlPage(),
      '/robots.txt': `Sitemap: ${origin}/sitemap.xml`,
      '/sitemap.xml': buildUrlset(buildEntries(origin)),
      ...moreRoutes(origin),
    }));
    sites.push(site);
    return site;
  }

  /** Starts a site whose sitemap of four URLs is blocked until `gate.open()`. */
  async function addBlockedSite() {
    const site = await addSite(() => []);
    const gate = createGate(buildUrlset(buildPageUrls(site.origin, 4)));
    site.routes['/sitemap.xml'] = gate.route;
    return { site, gate };
  }

  async function createKey(scopes, name = 'A test key') {
    return (await dashboard.api.post('/keys', { name, scopes })).body;
  }

  /**
   * Chromium logs each failed request as an error. This allows those whose message contains `text`.
   */
  function expectFailedRequests(text) {
    expectedErrors.push(text);
  }

  return dashboard;
}

export async function signIn(page, key) {
  await page.getByLabel('API key').fill(key);
  await getButton(page, 'Sign in').click();
  await getButton(page, 'Sign out').waitFor();
}

export async function signOut(page) {
  await getButton(page, 'Sign out').click();
  await getField(page, 'API key').waitFor();
}

export const getButton = (parent, name) => parent.getByRole('button', { name, exact: true });
export const getLink = (parent, name) => parent.getByRole('link', { name, exact: true });
export const getField = (parent, name) => parent.getByLabel(name, { exact: true });
export const getCard = (page, name) => page.getByRole('region', { name, exact: true });
export const getUrlRows = (page) => getField(page, 'List of URLs').getByRole('link');
export const getRunRows = (page) => getField(page, 'Maps').locator('tbody tr');
export const getStatuses = (page) => getRunRows(page).locator('td:nth-child(3)').allTextContents();
export const getPageId = (page) => new URL(page.url()).pathname.split('/').at(-1);

export function waitForStatus(page, status) {
  return page.getByRole('status', { name: 'Status' }).getByText(status).waitFor();
}

/** Blocks the page's requests to `url`. Returns a function that releases them. */
export async function blockRequests(page, url) {
  const { promise, resolve } = Promise.withResolvers();
  await page.route(url, (route) => promise.then(() => route.continue()));
  return resolve;
}

/** Returns the accessible description of a control. */
export function getDescription(control) {
  return control.evaluate((element) => element.ariaDescribedByElements?.[0]?.textContent);
}

/** Clicks `copyButton` and returns the clipboard text, which only a secure context can read. */
export async function copyToClipboard(page, copyButton, secureOrigin = new URL(page.url()).origin) {
  await page
    .context()
    .grantPermissions(['clipboard-read', 'clipboard-write'], { origin: secureOrigin });
  await copyButton.click();
  await page.getByText(/^Copied /).waitFor();
  await getButton(page, 'Dismiss').dispatchEvent('click');

  const isSecure = page.url().startsWith(secureOrigin);
  const reader = isSecure ? page : await page.context().newPage();
  if (!isSecure) await reader.goto(secureOrigin);
  return reader.evaluate(() => navigator.clipboard.readText());
}

export async function downloadExport(page, format) {
  await getButton(page, 'Download').click();
  const [file] = await Promise.all([page.waitForEvent('download'), getLink(page, format).click()]);
  return { name: file.suggestedFilename(), text: await readFile(await file.path(), 'utf8') };
}

/** Fails on a serious or critical axe violation, and on horizontal overflow. */
export async function expectAccessible(page) {
  await page.getByRole('status', { name: 'Loading' }).first().waitFor({ state: 'detached' });
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(
    'axe.run({ preload: false, resultTypes: ["violations"] })',
  );
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  expect(serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`))).toEqual(
    [],
  );
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(
    page.viewportSize().width,
  );
}
