import { SocketAddress } from 'node:net';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readStun, readXorAddress, writeStun, writeXorAddress } from '../../signaling/stun/message.ts';

const seeded = { seed: 3478, numRuns: 1000 };
const bytes = (minLength, maxLength) => fc.uint8Array({ minLength, maxLength }).map((array) => Buffer.from(array));
const messages = fc.record({
  type: fc.nat(0x3fff),
  transactionId: bytes(12, 12),
  attributes: fc.array(fc.record({ type: fc.nat(0xffff), value: bytes(0, 24) }), { maxLength: 4 }),
});
const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');

test('a message and its addresses have the layout of the standard', () => {
  const transactionId = hex('000000000000000000000001');
  const value = writeXorAddress({ address: '127.0.0.1', port: 1 }, transactionId);
  const attributes = [
    { type: 0x20, value },
    { type: 0x8022, value: hex('61') },
  ];
  expect(writeStun({ type: 0x101, transactionId, attributes })).toEqual(
    hex('0101 0014 2112a442 000000000000000000000001 0020 0008 0001 2113 5e12a443 8022 0001 61000000'),
  );
  expect(writeXorAddress({ address: 'fe80::3%eth0', port: 0x2112 }, transactionId)).toEqual(
    hex('0002 0000 df92a442 000000000000000000000002'),
  );
});

test('what is written is read back', () => {
  fc.assert(
    fc.property(messages, (message) => void expect(readStun(writeStun(message))).toEqual(message)),
    seeded,
  );
  fc.assert(
    fc.property(fc.oneof(fc.ipV4(), fc.ipV6()), fc.nat(65535), bytes(12, 12), (given, port, id) => {
      const { address } = new SocketAddress({ address: given, family: given.includes(':') ? 'ipv6' : 'ipv4' });
      expect(readXorAddress(writeXorAddress({ address: given, port }, id), id)).toEqual({ address, port });
    }),
    seeded,
  );
});

test('a damaged message is refused, or is read as one of the same size', () => {
  const outcomes = new Set();
  fc.assert(
    fc.property(messages, fc.nat(), fc.nat(255), fc.nat(4), (message, at, byte, cut) => {
      const whole = writeStun(message);
      whole[at % whole.length] = byte;
      const damaged = whole.subarray(0, whole.length - cut);
      const read = readStun(damaged);
      outcomes.add(Boolean(read));
      if (read) expect(writeStun(read)).toHaveLength(damaged.length);
      for (const { value } of read?.attributes ?? []) readXorAddress(value, read.transactionId);
    }),
    seeded,
  );
  expect(outcomes.size).toBe(2);
});
