import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BitReader, BitWriter } from '../../src/bytes/bits.js';
import { crc16 } from '../../src/bytes/hash.js';

const item = fc.oneof(
  fc
    .integer({ min: 0, max: 32 })
    .chain((width) => fc.tuple(fc.constant('bits'), fc.nat(Math.min(2 ** 32, 2 ** width) - 1), fc.constant(width))),
  fc.tuple(fc.constant('count'), fc.nat(2 ** 28), fc.nat(9)),
  fc.tuple(fc.constant('signed'), fc.integer({ min: -(2 ** 27), max: 2 ** 27 }), fc.nat(9)),
);

test('what is written is read back, over whatever the buffer held', () => {
  const writer = new BitWriter(1000);
  fc.assert(
    fc.property(fc.array(item, { maxLength: 30 }), (items) => {
      writer.reset().bytes.fill(0xff);
      for (const [kind, value, width] of items) writer[kind === 'bits' ? 'write' : kind](value, width);
      const reader = new BitReader().open(writer.finish());
      for (const [kind, value, width] of items) expect(reader[kind === 'bits' ? 'read' : kind](width)).toBe(value);
      expect(reader.finished).toBe(true);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('reading past the end, or an endless count, fails instead of throwing', () => {
  const reader = new BitReader().open(Uint8Array.of(1));
  expect([reader.read(9), reader.failed]).toEqual([0, true]);
  reader.open(new Uint8Array(100));
  expect([reader.count(), reader.failed]).toEqual([0, true]);
});

test('the check is CRC-16/CCITT-FALSE when salted with 0xffff', () => {
  expect(crc16(new TextEncoder().encode('123456789'), 0, 0xffff)).toBe(0x29b1);
});
