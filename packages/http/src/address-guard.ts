import { isIP } from 'node:net';
import { MapmillError } from '@mapmill/contracts';
import { isAllowedAddress, parseNetworks, type Network } from './address-ranges.ts';
import { resolveWithSystem, type Resolver } from './resolver.ts';

interface AddressGuardOptions {
  /** CIDRs that may be reached besides the public internet. */
  allowNetworks?: readonly string[] | undefined;
  /** Host names or IP literals that are allowed whatever their addresses. */
  allowHosts?: readonly string[] | undefined;
  resolver?: Resolver | undefined;
}

export const stripBrackets = (hostname: string) => hostname.replace(/^\[(.*)\]$/, '$1');

/** Decides which IP addresses may be connected to. Host names have the form of `URL.hostname`. */
export class AddressGuard {
  readonly #networks: Network[];
  readonly #hosts: Set<string>;
  readonly #resolver: Resolver;

  constructor(options: AddressGuardOptions = {}) {
    this.#networks = parseNetworks(options.allowNetworks ?? []);
    this.#hosts = new Set(options.allowHosts?.map(stripBrackets));
    this.#resolver = options.resolver ?? resolveWithSystem;
  }

  /**
   * Returns the allowed addresses of `hostname`, or throws `ADDRESS_BLOCKED` if it has none. Connect
   * to one of them and never to the name, whose next lookup may differ.
   * With `required: 'all'`, one blocked address rejects the name.
   */
  async resolve(hostname: string, required: 'any' | 'all' = 'any'): Promise<string[]> {
    const host = stripBrackets(hostname);
    const addresses = isIP(host) ? [host] : await this.#resolver(host);
    if (this.#hosts.has(host)) return addresses;

    const allowed = addresses.filter((address) => isAllowedAddress(address, this.#networks));
    if (allowed.length > 0 && (required === 'any' || allowed.length === addresses.length))
      return allowed;
    throw new MapmillError(
      'ADDRESS_BLOCKED',
      `${hostname} is not a public address. Add its network to MAPMILL_ALLOW_NETWORKS (allowNetworks in the library) to reach it.`,
    );
  }
}
