import { expect, test } from 'vitest';
import { isAllowedAddress, parseNetworks } from './address-ranges.ts';

test.each([
  '0.0.0.0',
  '0.1.2.3',
  '10.0.0.1',
  '100.64.0.1',
  '127.9.9.9',
  '169.254.0.1',
  '172.31.255.255',
  '192.0.0.1',
  '192.168.0.1',
  '198.18.0.1',
  '203.0.113.1',
  '224.0.0.1',
  '240.0.0.1',
  '255.255.255.255',
  '::',
  '::1',
  '::a00:1',
  '::ffff:10.0.0.1',
  '::ffff:0:a00:1',
  '64:ff9b::a00:1',
  '64:ff9b:1::1',
  '100::1',
  '2001::1',
  '2001:db8::1',
  '2002:a00:1::',
  '4000::1',
  'fc00::1',
  'fe80::1%eth0',
  'fec0::1',
  'ff02::1',
  'not an address',
])('%s is not public', (address) => {
  expect(isAllowedAddress(address, [])).toBe(false);
});

test.each([
  '93.184.216.34',
  '172.32.0.1',
  '2606:2800:220:1::1',
  '::ffff:93.184.216.34',
  '64:ff9b::5db8:d822',
])('%s is public', (address) => {
  expect(isAllowedAddress(address, [])).toBe(true);
});

test('allowNetworks allows only the addresses in its networks', () => {
  const networks = parseNetworks(['10.1.0.0/16', ' 192.168.0.7 ', 'fd00::/8']);
  const addresses = [
    '10.1.2.3',
    '::ffff:10.1.2.3',
    '192.168.0.7',
    'fd00::1',
    '10.2.0.1',
    '192.168.0.8',
    'fc00::1',
  ];
  expect(addresses.filter((address) => isAllowedAddress(address, networks))).toEqual(
    addresses.slice(0, 4),
  );
});
