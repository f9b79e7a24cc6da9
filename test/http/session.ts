import { AddressGuard, HttpSession, HostLimiters } from '@mapmill/http';
import { onTestFinished } from 'vitest';
import { startSite } from '../support/site.ts';

/** Starts a site that is closed when the test ends. */
export async function serve(routes, options = {}) {
  const site = await startSite(routes, options);
  onTestFinished(() => site.close());
  return Object.assign(site, { port: new URL(site.origin).port });
}

/** Opens a session that allows only 127.0.0.1 and resolves every name to it. */
export function openSession({
  limiters = new HostLimiters(),
  headers = {},
  route = {},
  ...sessionOptions
} = {}) {
  const resolver = async () => ['127.0.0.1'];
  const guard = new AddressGuard({ allowNetworks: ['127.0.0.1/32'], resolver });
  const session = new HttpSession({
    route: { guard, proxy: undefined, proxyResolvesNames: false, ...route },
    limiters,
    requestTimeoutMs: 30_000,
    getHeaders: () => headers,
    onProxyError: () => {},
    ...sessionOptions,
  });
  onTestFinished(() => session.close());

  /** Resolves to the status and the body, as in "200 Hello". */
  const get = (url, options = {}) =>
    session.request(new URL(url), { accept: '*/*', ...options }, async (response) => {
      response.retryIfTransient();
      let text = `${response.status} `;
      for (let chunk = await response.read(); chunk; chunk = await response.read()) {
        text += String(chunk);
      }
      return text.trim();
    });
  return { session, get };
}
