import { createValidationError } from '@mapmill/contracts';
import ipaddr from 'ipaddr.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

export type Network = [Address, number];

/** An address without a prefix length is a /32 or /128 network. */
function readNetwork(cidr: string): Network | undefined {
  if (ipaddr.isValidCIDR(cidr)) return ipaddr.parseCIDR(cidr);
  if (ipaddr.IPv4.isValidFourPartDecimal(cidr)) return [ipaddr.parse(cidr), 32];
  return ipaddr.IPv6.isValid(cidr) ? [ipaddr.parse(cidr), 128] : undefined;
}

/** Throws `INVALID_ATTRIBUTES` for an entry that is not a CIDR or an address. */
export function parseNetworks(cidrs: readonly string[]): Network[] {
  return cidrs.map((input, index) => {
    const cidr = input.trim();
    const network = readNetwork(cidr);
    if (network) return network;
    const message = `must be a network such as 10.0.0.0/8, not "${cidr}"`;
    throw createValidationError([{ field: `allowNetworks.${index}`, message }]);
  });
}

/** Whether `ip` is on the public internet, or inside one of `allowed`. */
export function isAllowedAddress(ip: string, allowed: readonly Network[]): boolean {
  if (!ipaddr.isValid(ip)) return false;
  const parsed = ipaddr.parse(ip);
  const target = getEmbeddedIpv4(parsed) ?? parsed;
  return (
    isPublic(target) ||
    allowed.some((network) => isInside(parsed, network) || isInside(target, network))
  );
}

/** False when `cidr` is not a network. */
export function isInNetwork(ip: string, cidr: string): boolean {
  const network = readNetwork(cidr);
  return network !== undefined && isInside(ipaddr.parse(ip), network);
}

function isInside(address: Address, network: Network): boolean {
  return address.kind() === network[0].kind() && address.match(network);
}

function isPublic(address: Address): boolean {
  if (address.range() !== 'unicast') return false;
  // ipaddr.js classifies unassigned IPv6 space as unicast, but only 2000::/3 is global.
  return address instanceof ipaddr.IPv4 || isInside(address, ipaddr.parseCIDR('2000::/3'));
}

/** An IPv4-mapped or NAT64 address is routed to the IPv4 address in its last four bytes. */
function getEmbeddedIpv4(address: Address): Address | undefined {
  if (address instanceof ipaddr.IPv4) return undefined;
  const embeds =
    address.isIPv4MappedAddress() || isInside(address, ipaddr.parseCIDR('64:ff9b::/96'));
  return embeds ? ipaddr.fromByteArray(address.toByteArray().slice(12)) : undefined;
}
