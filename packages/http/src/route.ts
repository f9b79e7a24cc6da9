import { unescape } from 'node:querystring';
import { MapmillError, createValidationError } from '@mapmill/contracts';
import type { AddressGuard } from './address-guard.ts';

/** Returns the proxy for a URL, or undefined to connect directly. */
export type ProxySelector = (url: URL) => URL | undefined;

/** The address guard and the proxy for all connections of one map, including the browser's. */
export interface Route {
  guard: AddressGuard;
  /** An HTTP or HTTPS proxy. It is trusted, and may contain credentials, so never log it. */
  proxy: URL | undefined;
  /** Called for each URL if `proxy` is undefined. */
  selectProxy?: ProxySelector | undefined;
  /** Whether only the proxy resolves host names. Otherwise `guard` checks them first. */
  proxyResolvesNames: boolean;
}

export function getProxy(route: Route, url: URL): URL | undefined {
  return route.proxy ?? route.selectProxy?.(url);
}

export function getPort({ port, protocol }: URL): number {
  return Number(port || (protocol === 'https:' ? 443 : 80));
}

export function readProxyUrl(input: string | URL): URL | undefined {
  const text = String(input).trim();
  const url = URL.parse(text.includes('://') ? text : `http://${text}`);
  return url?.protocol === 'http:' || url?.protocol === 'https:' ? url : undefined;
}

/** Parses a proxy URL. The error omits `input`, which may contain credentials. */
export function parseProxyUrl(input: string | URL): URL {
  const url = readProxyUrl(input);
  if (url) return url;
  const message = 'must be an http or https URL, such as http://proxy.example.com:8080';
  throw createValidationError([{ field: 'proxy', message }]);
}

/** The `Proxy-Authorization` header for the credentials in `proxy`, if it has any. */
export function getProxyHeaders(proxy: URL): Record<string, string> {
  if (!proxy.username && !proxy.password) return {};
  const credentials = unescape(`${proxy.username}:${proxy.password}`);
  return { 'proxy-authorization': `Basic ${Buffer.from(credentials).toString('base64')}` };
}

export function createProxyError(proxy: URL, cause: string): MapmillError {
  return new MapmillError('PROXY_UNAVAILABLE', `The proxy at ${proxy.host} ${cause}.`);
}
