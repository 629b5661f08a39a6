import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { BitReader, BitWriter } from '../../src/bytes/bits.js';
import { defineGame, defineInput } from '../../src/index.js';
import { readFlips, writeFlips } from '../../src/protocol/hint-codec.js';
import { HintExchange } from '../../src/session/hint-exchange.js';
import { seededRandom } from '../../src/testing/random.js';
import { createNetwork, randomInput } from '../../src/testing.js';
import { hinting } from '../support/hands.js';
import { expectPlayed, table } from '../support/table.js';

const FUZZ = { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 100) };
const countsOf = (match, peer = 0) => match.stats.peers[peer].total;

const game = defineGame({
  version: '1',
  input: defineInput({ a: 'button', b: 'button', x: 'axis', move: { type: 'int', min: 0, max: 7 } }),
  init: () => ({}),
  step() {},
});

/** The second peer samples `held(ms, tick)`, and is polled each millisecond for a hint of `hinted(ms, tick)`. */
function duel(conditions, held, hinted = held) {
  const network = createNetwork({ conditions });
  const source = Object.assign(() => held(network.now, sender.tick), { peek: () => hinted(network.now, sender.tick) });
  const [receiver, sender] = network.play(game, { inputDelay: 0, input: (peer) => (peer ? source : () => ({})) });
  /** Returns by how much each count of each peer has grown. */
  const run = (seconds) => {
    const before = [receiver, sender].map((match) => countsOf(match));
    for (let ms = 0; ms < 1000 * seconds; ms++) {
      network.run(1);
      sender.poll(network.now, source);
    }
    const [heard, sent] = [receiver, sender].map((match, i) =>
      Object.fromEntries(Object.entries(countsOf(match)).map(([name, count]) => [name, count - before[i][name]])),
    );
    return { heard, sent };
  };
  return run;
}

describe.each([
  ['a clean link', { delay: 20 }],
  ['an ordinary link', { delay: 40, jitter: 8, loss: 0.01 }],
])('on %s, 72 packets a second are enough for', (_, conditions) => {
  const every = (period, ms) => ms % period < period / 2;
  const stick = (ms) => Math.sin(ms / 100);
  test.each([
    ['a bouncing switch', (ms) => ({ a: ms % 100 < 8 ? every(2, ms) : every(200, ms) }), true],
    ['a switch that never settles', (ms) => ({ a: every(2, ms) }), true],
    ['a masher', (ms) => ({ a: every(66, ms), b: every(74, ms) }), true],
    ['a moving stick', (ms) => ({ x: stick(ms) }), false],
    ['a moving stick and a masher', (ms) => ({ x: stick(ms), a: every(66, ms), b: every(74, ms) }), true],
  ])('%s', (_, held, isHinted) => {
    const run = duel(conditions, held);
    run(2);
    const { sent } = run(15);
    expect(sent.packetsSent / 15).toBeGreaterThan(59);
    expect(sent.packetsSent / 15).toBeLessThanOrEqual(72);
    expect(sent.hintsSent > 0).toBe(isHinted);
  });
});

describe('a peer whose hints are false', () => {
  const conditions = { delay: 60 };
  const feint = (_, tick) => ({ a: tick % 10 === 0 });

  test('is soon not believed, for as long as it goes on', () => {
    const run = duel(conditions, () => ({}), feint);
    const first = run(5).heard;
    expect(first.rollbacks).toBeGreaterThan(3);
    expect(first.rollbacks).toBeLessThanOrEqual(2 * 9);
    const { heard } = run(30);
    expect(heard.falseHints).toBeGreaterThan(150);
    expect(heard.rollbacks).toBe(0);
  });

  test('is believed again when they have been true for a while', () => {
    const presses = (ms) => ({ a: ms > 10_000 && ms % 414 < 207 });
    const run = duel(conditions, presses, (ms, tick) => (ms > 10_000 ? presses(ms) : feint(ms, tick)));
    run(10);
    expect(run(20).heard.ticksSavedByHints).toBe(0);
    run(20);
    expect(run(10).heard.ticksSavedByHints).toBeGreaterThan(5);
  });

  test('cannot hide a feint by taking it back before the tick', () => {
    const run = duel(
      conditions,
      () => ({}),
      (ms) => ({ a: ms % 250 === 0 }),
    );
    run(10);
    expect(run(20).heard).toMatchObject({ rollbacks: 0, falseHints: expect.toSatisfy((count) => count > 60) });
  });

  /** Every 20 ticks, `move` goes from one value to the other, and `via` is hinted for that tick. */
  function falseHintsBetween(one, other, via) {
    const held = (_, tick) => ({ move: tick % 40 < 20 ? one : other });
    const { heard } = duel(conditions, held, (ms, tick) => (tick && tick % 20 === 0 ? { move: via } : held(ms, tick)))(
      5,
    );
    expect(heard.hintsReceived).toBeGreaterThan(5);
    return heard.falseHints;
  }

  test('cannot hint one move and make another that has the same bits and more', () => {
    expect(falseHintsBetween(0, 3, 1)).toBeGreaterThan(10);
  });

  test('is not one that lets go on the way from one move to another', () => {
    expect(falseHintsBetween(1, 3, 0)).toBe(0);
  });

  test('costs no other peer of a mesh its trust', () => {
    const buttons = defineInput({ left: 'button', right: 'button' });
    const { seats, run } = table({
      peers: 3,
      conditions,
      source: (peer) => hinting(randomInput(buttons, peer), peer === 1 ? () => ({ punch: true }) : undefined),
      options: { inputDelay: 0 },
    });
    run(5000);
    const saved = () => [0, 1].map((peer) => countsOf(seats[0].match, peer).ticksSavedByHints);
    const before = saved();
    run(10_000);
    expect(saved()[0]).toBe(before[0]);
    expect(saved()[1]).toBeGreaterThan(before[1]);
  });
});

describe('forged hints', () => {
  /** While `play` runs, every hint that peer 1 writes is `flips()`, as in a client that was tampered with. */
  function forging(seats, flips, play) {
    const { packet } = seats[1].match.phase.loop;
    const [writePacket, writeHints] = [packet.write, HintExchange.prototype.write];
    packet.write = (...args) => {
      HintExchange.prototype.write = (writer) => writeFlips(writer, flips(), 8);
      writePacket.apply(packet, args);
      HintExchange.prototype.write = writeHints;
    };
    play();
    packet.write = writePacket;
  }

  test('at 400 a second cause a few rollbacks, and then none', () => {
    const source = () => hinting(() => ({}));
    const { network, seats, run } = table({ conditions: { delay: 60 }, source, refreshRates: [1000] });
    run(1500);
    const { loop, session } = seats[1].match.phase;
    const random = seededRandom(1, 'flips');
    const flood = () => {
      for (let i = 0; i < 8000; i++) {
        run(2.5);
        session.datagrams.sendInput(loop, false);
      }
    };
    forging(seats, () => [Math.floor(8 * random())], flood);
    const { falseHints, rollbacks } = countsOf(seats[0].match);
    expect(falseHints).toBeGreaterThan(network.now / 100);
    // Eight ticks, each with three hints and the real input.
    expect(rollbacks).toBeGreaterThan(0);
    expect(rollbacks).toBeLessThanOrEqual(8 * 4);
  });

  test('of any bits change nothing that is confirmed, and no command or analog field in a guess', () => {
    const hints = fc.array(fc.array(fc.nat(7), { maxLength: 34, size: 'max' }), { minLength: 1, maxLength: 8 });
    fc.assert(
      fc.property(hints, (lists) => {
        const leans = new Set();
        const source = (peer) => () => ({ left: seats[peer].match.tick % 20 < 10 });
        const { seats, run } = table({
          conditions: { delay: 60 },
          source,
          game: { step: (_, [, { lean }]) => leans.add(lean), onPause: () => leans.add('paused') },
        });
        run(700);
        let count = 0;
        forging(
          seats,
          () => lists[count++ % lists.length],
          () => run(300),
        );
        run(500);
        expectPlayed(seats, 40);
        expect([...leans]).toEqual([0]);
      }),
      FUZZ,
    );
  });

  test('are read as at most 32 bits of the input, or refused', () => {
    fc.assert(
      fc.property(fc.uint8Array({ maxLength: 80, size: 'max' }), fc.integer({ min: 4, max: 5000 }), (bytes, bits) => {
        const [reader, flips] = [new BitReader().open(bytes), []];
        readFlips(reader, flips, bits);
        if (reader.failed) return;
        expect(flips.length).toBeLessThanOrEqual(32);
        expect(flips.filter((position) => !(position >= 0 && position < bits))).toEqual([]);
      }),
      { ...FUZZ, numRuns: 10 * FUZZ.numRuns },
    );
    const reads = (flips, bits) => {
      const writer = new BitWriter(100);
      writeFlips(writer, flips, bits);
      const reader = new BitReader().open(writer.bytes);
      readFlips(reader, [], bits);
      return !reader.failed;
    };
    expect([reads([8], 9), reads([9], 9)]).toEqual([true, false]);
    expect([reads(Array(32).fill(4), 9), reads(Array(33).fill(4), 9)]).toEqual([true, false]);
  });
});
