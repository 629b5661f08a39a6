import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BitReader, BitWriter } from '../../src/bytes/bits.js';
import { defineInput } from '../../src/index.js';
import { codecOf } from '../../src/input/schema.js';
import { InputList, SectionCodec } from '../../src/protocol/input-section.js';
import { InputQueue } from '../../src/rollback/input-queue.js';

const codec = codecOf(
  defineInput({ a: 'button', n: { type: 'int', min: -9, max: 900 }, say: { type: 'string', maxLength: 2 } }),
);
const sections = new SectionCodec(codec);
const held = fc.tuple(
  fc.record(
    { a: fc.boolean(), n: fc.integer({ min: -9, max: 900 }), say: fc.string({ maxLength: 2 }) },
    { requiredKeys: [] },
  ),
  fc.nat(5),
  fc.integer({ min: 1, max: 9 }),
);
const inputs = fc
  .array(held, { maxLength: 20 })
  .map((runs) => runs.flatMap(([values, command, ticks]) => Array(ticks).fill(codec.pack(values, command))));

function streamOf(list) {
  const stream = new InputQueue(codec);
  for (const input of list) stream.add(input);
  return stream;
}
const contents = (stream) => Array.from({ length: stream.end }, (_, tick) => [...stream.real(tick).bytes]);

test('any stream gets across, from any overlap and under any size limit', () => {
  fc.assert(
    fc.property(inputs, fc.nat(10), fc.nat(400), (list, overlap, maxBits) => {
      const [sender, receiver] = [streamOf(list), streamOf([])];
      for (let packets = 0; receiver.end < sender.end; packets++) {
        expect(packets).toBeLessThan(2 * list.length);
        const writer = new BitWriter(4000);
        sections.write(writer, sender, Math.max(0, receiver.end - (packets % 2 ? 0 : overlap)), maxBits);
        const [reader, fresh] = [new BitReader().open(writer.finish()), new InputList()];
        expect([sections.read(reader, sender.end, receiver, fresh), reader.finished]).toEqual(['ok', true]);
        fresh.moveTo(receiver);
      }
      expect(contents(receiver)).toEqual(contents(sender));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('any bytes are read without an error, a change to the stream, or more input than was declared', () => {
  const stream = streamOf(Array(20).fill(codec.neutral));
  const verdicts = new Set();
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 40 }), fc.nat(40), (bytes, end) => {
      const fresh = new InputList();
      verdicts.add(sections.read(new BitReader().open(bytes), end, stream, fresh));
      return stream.end === 20 && fresh.length <= Math.max(0, end - 20);
    }),
    { seed: 1, numRuns: 200 * Number(process.env.FUZZ_RUNS ?? 60) },
  );
  expect([...verdicts].sort()).toEqual(['invalid', 'ok', 'rewritten']);
}, 3_600_000);
