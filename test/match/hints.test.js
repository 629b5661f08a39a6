import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createMatch, defineGame, defineInput, recordReplay } from '../../src/index.js';
import { fx } from '../../src/math.js';
import { createNetwork, randomInput } from '../../src/testing.js';
import { Behaviour } from '../../src/world.js';
import { hinting, randomHands } from '../support/hands.js';
import { expectAgreement, expectPlayed, table } from '../support/table.js';
import { worldOf } from '../support/worlds.js';
import { hands, LONGEST_RUN_MS, runsOf } from './schedules/plans.js';

const countsOf = (match, peer = 0) => match.stats.peers[peer].total;
const conditions = { delay: 60 };
const honest = randomHands(1, [0, 0, 0, 0]);

describe('a hint changes only the guess', () => {
  const FRAMES = 150;
  const plan = fc.record({
    seed: fc.nat(1e6),
    peers: fc.integer({ min: 2, max: 4 }),
    delay: fc.nat(120),
    loss: fc.constantFrom(0, 0.02, 0.15),
    reorder: fc.constantFrom(0, 0.3),
    rollbackWindow: fc.constantFrom(8, 8, 2, 20),
    inputDelay: fc.nat(3),
    hands,
    /** Each is made when its tick is first simulated, which is the same place in both runs. */
    calls: fc.array(
      fc.record({
        peer: fc.nat(3),
        tick: fc.nat(FRAMES),
        call: fc.constantFrom(['pause'], ['resume'], ['setInputDelay', 0], ['setInputDelay', 4]),
      }),
      { maxLength: 5 },
    ),
  });

  function play({ seed, peers, delay, loss, reorder, rollbackWindow, inputDelay, hands, calls }, hints) {
    const waiting = new Set(calls);
    const game = (peer) => ({
      rules: { maxPauseSeconds: 1 },
      step: ({ hash }, { length }, frame) => frame.number === FRAMES && frame.end([(hash >>> 0) % length], 'ko'),
      afterTick(_, tick) {
        for (const due of calls.filter((due) => due.peer === peer && due.tick === tick && waiting.delete(due)))
          seats[peer].match[due.call[0]](due.call[1]);
      },
    });
    const { seats, runUntil } = table({
      seed,
      peers,
      game,
      source: randomHands(seed, hands),
      conditions: { delay, jitter: delay / 4, loss, reorder, duplicate: reorder / 3 },
      options: (i) => ({ seed, hints, rollbackWindow, inputDelay, localPlayers: i || seed % 2 ? [{}] : [{}, {}] }),
    });
    const recordings = seats.map(({ match }) => recordReplay(match));
    runUntil(() => seats.every(({ match }) => match.result), 120_000, 100);
    expectAgreement(seats);
    const outcomes = seats.map(({ match, ticks, frames }, i) => ({
      ticks: ticks.slice(0, match.confirmedTick),
      frames,
      result: match.result,
      replay: recordings[i].bytes(),
    }));
    return { outcomes, counts: seats.flatMap(({ match }) => match.stats.peers.map(({ total }) => total)) };
  }

  test(
    'confirmed input, frames, results and replays are the same with hints and without',
    () => {
      const seen = { hintsReceived: 0, falseHints: 0, ticksSavedByHints: 0 };
      fc.assert(
        fc.property(plan, (drawn) => {
          const [on, off] = [play(drawn, true), play(drawn, false)];
          expect(on.outcomes).toEqual(off.outcomes);
          for (const counts of on.counts) for (const name in seen) seen[name] += counts[name];
          for (const { hintsSent, hintsReceived } of off.counts) expect(hintsSent + hintsReceived).toBe(0);
        }),
        runsOf(30),
      );
      for (const [name, count] of Object.entries(seen)) expect(count, name).toBeGreaterThan(100);
    },
    LONGEST_RUN_MS,
  );

  test('the effects of a false hint are cancelled', () => {
    const feint = () => (seats[1].match.tick === 60 ? { punch: true } : undefined);
    const { seats, run } = table({
      conditions,
      source: (i) => hinting(() => ({}), i ? feint : undefined),
      game: { step: (_, [, { punch }], frame) => punch && frame.emit('punch') },
      options: { inputDelay: 0 },
      refreshRates: [undefined, 60],
    });
    const log = [];
    const note = (stage) => [stage, ({ frame }) => log.push(`${stage} ${frame}`)];
    seats[0].match.onEffect('punch', Object.fromEntries(['play', 'confirm', 'cancel'].map(note)));
    run(3000);
    expect(log).toEqual(['play 60', 'cancel 60']);
    expect(countsOf(seats[0].match)).toMatchObject({ hintsReceived: 1, falseHints: 1, ticksSavedByHints: 0 });
  });
});

/** Two peers of any game. `hint(values)` has the second hint at that, and returns once the first has heard. */
function duel(game, held = {}) {
  const network = createNetwork({ conditions });
  const sources = [() => ({}), () => held];
  const [listener, speaker] = ['0', '1'].map((id, i) => {
    const match = createMatch({ game, transport: network.transport(id), peers: ['0', '1'], inputDelay: 0, seed: 1 });
    return Object.assign(match, { freeze: network.drive(match, sources[i]) });
  });
  network.run(2000);
  const hint = (values) => {
    speaker.freeze();
    speaker.poll(network.now, Object.assign(sources[1], { peek: () => values }));
    network.run(conditions.delay + 20);
  };
  /** What the first peer guesses of a field, from the hinted tick on. */
  const guesses = (field) => [0, 1, 2].map((i) => listener.syncedData(1, speaker.tick + i).input[field]);
  return { listener, speaker, hint, guesses };
}
const gameOf = (fields, more) =>
  defineGame({ version: '1', input: defineInput(fields), init: () => ({}), step() {}, ...more });

describe('the guess', () => {
  const int = { type: 'int', min: -9, max: 9 };
  test.each([
    ['a button', 'button', true, [true, true, true]],
    ['an int', int, -7, [-7, -7, -7]],
    ['an enum', { type: 'enum', values: ['a', 'b', 'c'] }, 'c', ['c', 'c', 'c']],
    ['a button that resets', { type: 'button', predict: 'reset' }, true, [true, false, false]],
    ['a field with its own predictor', { ...int, predict: (last, age) => last && last - age }, 5, [5, 4, 3]],
  ])('follows a hint of %s', (_, field, value, expected) => {
    const { hint, guesses } = duel(gameOf({ field }));
    hint({ field: value });
    expect(guesses('field')).toEqual(expected);
  });

  test.each([
    ['an axis', 'axis', 1],
    ['a fixed', 'fixed', fx(1)],
    ['a vec2', 'vec2', { x: fx(1), y: 0 }],
    ['a vec3', 'vec3', { x: 0, y: 0, z: fx(1) }],
    ['an int that decays', { ...int, predict: 'decay' }, 9],
    ['a string', { type: 'string', maxLength: 2 }, 'gg'],
    ['bytes', { type: 'bytes', maxLength: 2 }, Uint8Array.of(1)],
  ])('has no hint of %s, alone or beside a button', (_, field, value) => {
    const game = gameOf({ field, jump: 'button' });
    const alone = duel(game);
    alone.hint({ field: value });
    expect(countsOf(alone.speaker).hintsSent).toBe(0);
    const { hint, guesses } = duel(game);
    hint({ field: value, jump: true });
    expect(guesses('jump')).toEqual([true, true, true]);
    expect(guesses('field')).toEqual(Array(3).fill(game.input.create().field));
  });

  test('needs no hint that a button which resets is let go', () => {
    const { speaker, hint } = duel(gameOf({ punch: { type: 'button', predict: 'reset' } }), { punch: true });
    hint({ punch: false });
    expect(countsOf(speaker).hintsSent).toBe(0);
  });
});

describe('true hints stay true', () => {
  function expectTrueHints(seats) {
    expectPlayed(seats, 200);
    for (const { total } of seats.flatMap(({ match }) => match.stats.peers)) {
      expect(total.hintsReceived).toBeGreaterThan(10);
      expect(total.falseHints).toBe(0);
    }
  }

  test.each([
    ['with local players of different delays', { options: { localPlayers: [{ inputDelay: 0 }, { inputDelay: 3 }] } }],
    ['in a mesh', { peers: 4 }],
    [
      'when packets are lost, doubled and overtaken',
      { conditions: { delay: 60, jitter: 25, loss: 0.1, duplicate: 0.1 } },
    ],
  ])('%s', (_, settings) => {
    const { seats, run } = table({ conditions, source: honest, ...settings });
    run(8000);
    expectTrueHints(seats);
  });

  test.each([
    ['changes of delay', (match, i) => match.setInputDelay([0, 5, 1, 3][i % 4])],
    ['pauses', (match, i) => (i % 2 ? match.resume() : match.pause())],
    ['halts', (match, i) => i % 4 || match.resync()],
  ])('through %s', (_, act) => {
    const { seats, run } = table({ conditions, source: honest, options: { allowResync: true } });
    run(1000);
    for (let i = 0; i < 60; i++) {
      // Right after a tick. A longer delay makes a hint false that has gone out already.
      const stop = seats[0].match.on('updated', () => [stop(), act(seats[0].match, i)]);
      run(307);
    }
    expectTrueHints(seats);
  });
});

describe('no hint is sent', () => {
  const sent = (seats) => seats.map(({ match }) => countsOf(match).hintsSent);

  test.each([
    ['in lockstep', { options: { rollbackWindow: 0, inputDelay: 6 } }],
    ['with produceInput', { game: { produceInput: (_, __, sampled) => sampled } }],
    ['with hints: false', { options: { hints: false } }],
  ])('%s', (_, settings) => {
    const { seats, run } = table({ conditions, source: honest, ...settings });
    run(3000);
    expect(seats[0].frames.length).toBeGreaterThan(100);
    expect(sent(seats)).toEqual([0, 0]);
  });

  test.each([
    ['in a pause', {}, ({ seats }) => seats[0].match.pause()],
    ['in a hold', { step: (_, __, frame) => frame.number === 100 && frame.hold() }, () => {}],
    ['in a stall', {}, ({ cut }) => cut(0, 1)],
    ['after the end', {}, ({ seats }) => seats[0].match.end()],
  ])('%s', (_, game, stopPlay) => {
    const made = table({ conditions, source: randomHands(1, [1, 1]), game });
    made.run(2000);
    stopPlay(made);
    made.run(1000);
    const before = sent(made.seats);
    made.run(2000);
    expect(Math.min(...before)).toBeGreaterThan(0);
    expect(sent(made.seats)).toEqual(before);
  });

  test('by a world, only if a behaviour may change its input', () => {
    class Plain extends Behaviour {}
    class Bot extends Behaviour {
      onSyncedInput() {}
    }
    const hintsWith = (behaviours) => {
      const { speaker, hint } = duel(worldOf({ behaviours }));
      hint({ a: true });
      return countsOf(speaker).hintsSent;
    };
    expect([hintsWith({ Plain }), hintsWith({ Plain, Bot })]).toEqual([1, 0]);
  });
});

test('a peer with hints: false believes none, and plays with one that sends them', () => {
  const { seats, run } = table({ conditions, source: honest, options: (i) => ({ hints: i === 1 }) });
  run(4000);
  expectPlayed(seats, 200);
  expect(countsOf(seats[1].match).hintsSent).toBeGreaterThan(10);
  expect(countsOf(seats[0].match)).toMatchObject({ hintsSent: 0, hintsReceived: 0, ticksSavedByHints: 0 });
});

test.each(['false', 0, null])('hints: %j is refused', (hints) => {
  expect(() => table({ options: { hints } })).toThrow(/hints must be true or false/);
});

test.each([20, 45, 90])('at %i ms, ticksSavedByHints is what a run without hints resimulates more', (delay) => {
  const buttons = defineInput({ left: 'button', right: 'button' });
  const source = (i) => hinting(randomInput(buttons, i));
  const [on, off] = [true, false].map((hints) => {
    const { seats, run } = table({ conditions: { delay }, source, options: { hints, inputDelay: 0 } });
    run(60_000);
    return (name) => countsOf(seats[0].match)[name] + countsOf(seats[1].match)[name];
  });
  const saved = off('resimulatedTicks') - on('resimulatedTicks');
  expect(saved).toBeGreaterThan(100);
  expect(Math.abs(on('ticksSavedByHints') / saved - 1)).toBeLessThan(0.02);
  // The last few are still on their way.
  expect(on('hintsReceived') / on('hintsSent')).toBeCloseTo(0.995, 2);
});
