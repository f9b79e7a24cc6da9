import { isIP } from 'node:net';
import { MapmillError } from '@mapmill/contracts';
import { stripBrackets } from './address-guard.ts';
import { isInNetwork } from './address-ranges.ts';
import { getPort, readProxyUrl, type ProxySelector } from './route.ts';

const LOOPBACK = ['localhost', '127.0.0.0/8', '::1', '0.0.0.0'];

/**
 * Selects each URL's proxy from `HTTPS_PROXY`, `HTTP_PROXY`, `ALL_PROXY` and `NO_PROXY`, as curl
 * does: lower-case names take precedence, and `NO_PROXY` lists domains, addresses and networks.
 */
export function createEnvProxySelector(env: Record<string, string | undefined>): ProxySelector {
  const readVariable = (name: string) => (env[name.toLowerCase()] ?? env[name] ?? '').trim();
  const exceptions = [...LOOPBACK, ...(readVariable('NO_PROXY').match(/[^\s,]+/g) ?? [])];

  return (url) => {
    const schemeName = url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
    const name = readVariable(schemeName) ? schemeName : 'ALL_PROXY';
    const value = readVariable(name);
    if (!value || exceptions.some((exception) => matchesException(url, exception)))
      return undefined;
    const proxy = readProxyUrl(value);
    if (proxy) return proxy;
    // The message omits the value, which may contain a password.
    const message = `${name} must be an http or https URL, such as http://proxy.example.com:8080.`;
    throw new MapmillError('PROXY_UNAVAILABLE', message);
  };
}

function matchesException(url: URL, exception: string): boolean {
  if (exception === '*') return true;
  const [, name = exception, port] = /^([^:]+|\[.*\]):(\d+)$/.exec(exception) ?? [];
  if (port && Number(port) !== getPort(url)) return false;

  const host = stripBrackets(url.hostname).replace(/\.$/, '');
  if (isIP(host)) return isInNetwork(host, stripBrackets(name));
  const domain = name.toLowerCase().replace(/^\*?\.|\.$/g, '');
  return `.${host}`.endsWith(`.${domain}`);
}
