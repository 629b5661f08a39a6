import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Command } from '../../src/input/codec.js';
import { codecOf } from '../../src/input/schema.js';
import { decodeControl, encodeControl } from '../../src/protocol/control.js';
import { seal } from '../../src/protocol/header.js';
import { expectAgreement, expectPlayed, input, table } from '../support/table.js';

const conditions = { delay: 50 };
const rejected = ({ match }, peer = 0) => match.stats.peers[peer].total.packetsRejected;
/** A cheat is a real match whose insides the test reaches into. */
const insides = ({ match }) => match.phase;
const started = (peers, settings) => {
  const made = table({ peers, conditions, ...settings });
  made.run(1500);
  return made;
};

describe('a packet is dropped and counted', () => {
  test('when it is cut short, at any length', () => {
    let cuts = 0;
    const tamper = ({ from, bytes, reliable, index, now }) =>
      from === '1' && !reliable && now > 1000 && now < 5000 && index % 5 === 0
        ? bytes.slice(0, cuts++ % bytes.length)
        : undefined;
    const { seats, run } = started(2, { tamper });
    const before = rejected(seats[0]);
    const cutsBefore = cuts;
    run(5000);
    expect(rejected(seats[0]) - before).toBeGreaterThanOrEqual(cuts - cutsBefore);
    expect(cuts).toBeGreaterThan(40);
    expectPlayed(seats, 350);
  });

  test('when 20 bytes declare 4 GB', () => {
    const { seats, run } = started(2);
    const before = rejected(seats[0]);
    for (const type of [0xc6, 0xdb, 0xdd, 0xdf]) {
      seats[1].wire.send('0', Uint8Array.from([0x68, 2, type, 255, 255, 255, 255, ...Array(13).fill(0)]), true);
    }
    run(1000);
    expect(rejected(seats[0]) - before).toBe(4);
    expectPlayed(seats, 120);
  });

  test('when it names a tick far ahead', () => {
    const { seats, run } = started(2);
    const before = rejected(seats[0]);
    seats[1].freeze();
    run(100);
    const { loop } = insides(seats[1]);
    const honestEnd = loop.simulation.queues[1].end;
    loop.simulation.queues[1].end += 1_000_000;
    seats[1].match.poll(1700);
    run(200);
    expect(rejected(seats[0]) - before).toBe(1);
    expect(seats[0].match.confirmedTick).toBe(honestEnd);
  });

  test('when it comes from a stranger', () => {
    let stranger;
    const { network, seats, run } = started(2, {
      tamper: ({ to, bytes, reliable }) => void stranger?.send(to, bytes.with(-1, 0), reliable),
    });
    stranger = network.transport('mallory');
    run(2000);
    expectPlayed(seats, 180);
  });
});

describe('a peer is dropped with a reason', () => {
  const expectDropped = ([seat], reason) => {
    expect(seat.heard('misbehaved')).toEqual([{ peer: '1', reason }]);
    expect(seat.heard('peerLeft')).toEqual([{ peer: '1', reason: 'misbehaved' }]);
  };

  test('for flooding, and the others play on', () => {
    const { seats, run } = started(3);
    for (let i = 0; i < 100; i++) {
      for (let j = 0; j < 100; j++)
        for (const to of ['0', '2']) seats[1].wire.send(to, new Uint8Array(20), j % 2 === 0);
      run(5);
    }
    run(3000);
    expectDropped(seats, 'flooding');
    expectPlayed([seats[0], seats[2]], 220);
  });

  test('for an oversized message', () => {
    const { seats, run } = started(2);
    seats[1].wire.send('0', new Uint8Array(16_001), true);
    run(200);
    expectDropped(seats, 'oversized');
    expect(seats[0].match.result).toMatchObject({ winners: [], reason: 'connection-lost' });
  });

  test('for rewriting what it sent, which changes nothing here', () => {
    const { seats, run } = started(2, { source: () => () => ({}) });
    const queue = insides(seats[1]).loop.simulation.queues[1];
    queue.inputs[(queue.end - 2) % 512] = codecOf(input).pack({ punch: true }, Command.none);
    run(300);
    expectDropped(seats, 'rewrote-input');
    expect(new Set(seats[0].ticks.flat()).size).toBe(1);
  });

  test('for talking on while it withholds its input', () => {
    const { network, seats, run } = started(3, { options: (i) => ({ inputDelay: [1, 2, 4][i] }) });
    seats[1].freeze();
    for (let i = 0; i < 500; i++) {
      seats[1].match.poll(network.now);
      run(20);
    }
    expect(seats[0].heard('interrupted')).toEqual([]);
    expect(seats[0].heard('playerLeft')).toMatchObject([{ player: 1 }]);
    expectPlayed([seats[0], seats[2]], 200);
  });

  test('for accusing a peer that the others can hear', () => {
    const { seats, run } = started(4);
    insides(seats[1]).session.drops.dismiss(seats[1].match.context.peerAt(3));
    run(11_000);
    for (const i of [0, 2, 3]) expect(seats[i].heard('playerLeft')).toMatchObject([{ player: 1 }]);
    expectPlayed([seats[0], seats[2], seats[3]], 200);
  });

  test('for claiming input of a lost player that it never hands over', () => {
    const tamper = ({ from, bytes, reliable }) => {
      const message = from === '1' && reliable && decodeControl(bytes);
      return message?.entry?.type === 'report'
        ? encodeControl({ ...message, entry: { ...message.entry, inputs: [0, 0, 0, 1e9] } })
        : undefined;
    };
    const { seats, run } = started(4, { tamper });
    seats[3].quit();
    run(18_000);
    expect(
      seats[0]
        .heard('playerLeft')
        .map(({ player }) => player)
        .sort(),
    ).toEqual([1, 3]);
    expectPlayed([seats[0], seats[2]], 200);
  });
});

describe("a peer cannot pass off another's", () => {
  test('input, while that player is heard directly', () => {
    const { network, seats, run } = started(3, { source: () => () => ({}), conditions: { delay: 5 } });
    network.setLink('2', '0', { delay: 60 });
    run(3000);
    // It forwards player 2 unasked, sooner than the real input comes, with every tick turned into a punch.
    const { loop } = insides(seats[1]);
    const refused = rejected(seats[0]);
    let forgeries = 0;
    const punch = codecOf(input).pack({ punch: true }, Command.none);
    const { streams } = loop.packet.inputs;
    const forged = {
      get end() {
        return streams[2].end;
      },
      real: (tick) => (tick % 2 && ++forgeries ? punch : streams[2].real(tick)),
      add: (added) => streams[2].add(added),
    };
    const write = loop.packet.inputs.write.bind({
      __proto__: loop.packet.inputs,
      streams: [streams[0], streams[1], forged],
    });
    loop.packet.inputs.write = (writer, to, base) => write(writer, to, base, 1 << 2);
    run(3000);
    expect([forgeries > 180, rejected(seats[0])]).toEqual([true, refused]);
    expect(seats[0].ticks.length).toBeGreaterThan(420);
    expect(new Set(seats[0].ticks.flat()).size).toBe(1);
  });

  test('goodbye', () => {
    const { seats, run } = started(3);
    const { session } = insides(seats[2]);
    const entry = { type: 'goodbye', match: 1, inputs: new Uint8Array(0) };
    seats[1].wire.send(
      '0',
      encodeControl({ session: session.roster.sessionNumber, origin: '2', index: session.log.endOf(2), entry }),
      true,
    );
    run(2000);
    expect(seats[0].heard('peerLeft')).toEqual([]);
    expectPlayed(seats, 180);
  });
});

describe('fuzzing', () => {
  const numRuns = Number(process.env.FUZZ_RUNS ?? 60);
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255), fc.constantFrom('set', 'flip', 'cut', 'grow')), {
    minLength: 1,
    maxLength: 40,
  });
  const mutate = (bytes, [position, value, how]) => {
    const at = position % bytes.length;
    if (how === 'cut') return bytes.slice(0, Math.max(4, at));
    if (how === 'grow') return Uint8Array.from([...bytes, ...Array(position % 40).fill(value)]);
    return bytes.with(at, how === 'set' ? value : bytes[at] ^ (1 << (value & 7)));
  };

  test('mutated packets with a valid seal never throw, nor rewrite what was confirmed', () => {
    fc.assert(
      fc.property(fc.nat(), fc.integer({ min: 2, max: 4 }), edits, (seed, peers, list) => {
        let cheat;
        const tamper = ({ from, bytes, reliable, index }) => {
          if (from !== '1' || !cheat || (index + seed) % 3) return undefined;
          const changed = mutate(bytes, list[index % list.length]);
          return reliable ? changed : seal(changed, insides(cheat).session.roster.sessionNumber);
        };
        const { seats, run } = table({ seed, peers, conditions: { delay: 30, loss: 0.05 }, tamper });
        cheat = seats[1];
        run(2000);
        cheat.quit();
        run(1000);
        // A cheat can tell each peer something else, so each is held to its own history only.
        for (const seat of seats)
          expectAgreement([{ ...seat, heard: (name) => (name === 'desync' ? [] : seat.heard(name)) }]);
      }),
      { seed: 1, numRuns },
    );
  }, 3_600_000);

  test('well-formed control messages that say anything never throw, nor hang the honest', () => {
    const count = fc.oneof(fc.nat(4), fc.nat(300), fc.constant(2 ** 32 - 1));
    const counts = fc.array(count, { maxLength: 8 });
    const entry = fc.oneof(
      fc.record({
        type: fc.constant('report'),
        suspects: fc.integer({ min: 1, max: 255 }),
        match: count,
        inputs: counts,
        logs: counts,
      }),
      fc.record({ type: fc.constant('goodbye'), match: fc.nat(2), inputs: fc.uint8Array({ maxLength: 20 }) }),
      fc.record({
        type: fc.constant('message'),
        number: count,
        channel: fc.string(),
        data: fc.jsonValue({ maxDepth: 3 }),
      }),
      fc.record({
        type: fc.constant('result'),
        match: fc.nat(2),
        tick: count,
        digest: count,
        halted: fc.boolean(),
        admits: fc.array(fc.record({ peer: fc.nat(7), page: count, session: count, remembers: fc.boolean() }), {
          maxLength: 3,
        }),
        source: fc.nat(7),
      }),
      fc.record({
        type: fc.constant('progress'),
        steps: fc.integer({ min: 1, max: 9 }),
        received: count,
        total: count,
      }),
      fc.constant({ type: 'withdraw' }),
      fc.record({
        type: fc.constant('ready'),
        match: fc.nat(3),
        delay: fc.nat(30),
        players: fc.array(fc.record({ name: fc.string() }), { minLength: 1, maxLength: 8 }),
        terms: fc.dictionary(
          fc.constantFrom('settings', 'rules', 'tickRate', '__proto__'),
          fc.jsonValue({ maxDepth: 2 }),
        ),
      }),
    );
    fc.assert(
      fc.property(
        fc.nat(),
        fc.array(fc.tuple(entry, fc.nat(400)), { minLength: 1, maxLength: 6 }),
        counts,
        (seed, list, holds) => {
          const { seats, run } = table({
            seed,
            peers: 4,
            conditions: { delay: 30 },
            options: { disconnectTimeout: 500 },
          });
          const { session } = insides(seats[1]);
          const honest = [seats[0], seats[2], seats[3]];
          run(300);
          for (const [said, wait] of list) {
            session.log.publish(said);
            seats[1].wire.send('0', encodeControl({ session: session.roster.sessionNumber, holds }), true);
            run(wait);
          }
          seats[3].quit();
          run(12_000);
          const before = honest.map(({ match }) => match.tick);
          run(500);
          for (const [i, { match }] of honest.entries())
            expect(match.status === 'ended' || match.tick > before[i]).toBe(true);
        },
      ),
      { seed: 1, numRuns },
    );
  }, 3_600_000);

  test('the control decoder takes any bytes', () => {
    fc.assert(
      fc.property(fc.uint8Array({ maxLength: 60 }), (bytes) => {
        const message = decodeControl(Uint8Array.from([0x68, 2, 0x90 + (bytes.length % 5), ...bytes]));
        return message === undefined || Number.isInteger(message.session);
      }),
      { seed: 1, numRuns: 200 * numRuns },
    );
  }, 3_600_000);
});
