import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { createSystemResolver } from './resolver.ts';

const HEADER_BYTES = 12;
const A_RECORD = Buffer.from([0xc0, HEADER_BYTES, 0, 1, 0, 1, 0, 0, 0, 0, 0, 4, 192, 0, 2, 1]);

/** Resolves every name that does not contain "intranet" to 192.0.2.1. */
const nameServer = createSocket('udp4').on('message', (query, { port, address }) => {
  const questionEnd = query.indexOf(0, HEADER_BYTES) + 5;
  const isKnown = !query.includes('intranet');
  const hasRecord = isKnown && query.readUInt16BE(questionEnd - 4) === 1;
  const header = [0x81, isKnown ? 0x80 : 0x83, 0, 1, 0, Number(hasRecord), 0, 0, 0, 0];
  const question = query.subarray(HEADER_BYTES, questionEnd);
  const reply = [query.subarray(0, 2), Buffer.from(header), question];
  nameServer.send(hasRecord ? [...reply, A_RECORD] : reply, port, address);
});
await once(nameServer.bind(0, '127.0.0.1'), 'listening');

const directory = mkdtempSync(join(tmpdir(), 'mapmill-test-'));
const hostsFile = join(directory, 'hosts');
writeFileSync(hostsFile, '# 192.0.2.8 a.test\r\n192.0.2.7\tPinned.test pinned # b.test\r\n');
afterAll(() => {
  nameServer.close();
  rmSync(directory, { recursive: true });
});

function createResolver() {
  return createSystemResolver({
    getaddrinfo: async (name) => (name === 'slow.test' ? new Promise(() => {}) : ['192.0.2.9']),
    nameServers: [`127.0.0.1:${nameServer.address().port}`],
    hostsFile,
  });
}

test('uses getaddrinfo while a lookup thread is free', async () => {
  const resolve = createResolver();
  for (const name of ['a.test', 'b.test', 'c.test']) {
    expect(await resolve(name)).toEqual(['192.0.2.9']);
  }
});

test('uses the hosts file, then the name servers, while the lookup threads are busy', async () => {
  const resolve = createResolver();
  void resolve('slow.test');
  void resolve('slow.test');
  const names = ['a.test', 'b.test', 'pinned.test', 'wiki.intranet'];
  expect((await Promise.all(names.map(resolve))).flat()).toEqual([
    '192.0.2.1',
    '192.0.2.1',
    '192.0.2.7',
    '192.0.2.9',
  ]);
});
