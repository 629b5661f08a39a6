import { describe, expect, test } from 'vitest';
import {
  createLocalMatch,
  createMatch,
  defineGame,
  defineInput,
  openReplay,
  recordReplay,
  smooth,
} from '../../src/index.js';
import { objectState } from '../../src/state.js';
import { createNetwork } from '../../src/testing.js';

const FRAME = 1000 / 60;
const input = defineInput({ way: { type: 'int', min: -1, max: 1 }, warp: 'button' });
const gameWith = (more) =>
  defineGame({
    version: '1',
    players: 2,
    input,
    init: () => ({ x: [0, 0] }),
    step(state, pads, frame) {
      for (const player of [0, 1]) state.x[player] += 8 * pads[player].way + (frame.pressed(player, 'warp') ? 5000 : 0);
    },
    ...more,
  });
const places = ({ x }) => ({ own: [x[0]], other: [x[1]] });
const turning = () => {
  let tick = 0;
  return () => ({ way: Math.floor(tick++ / 40) % 2 ? 1 : -1 });
};

function watch({ game = gameWith(), hands = turning(), hz = 60, frames = 400, read = places } = {}) {
  const network = createNetwork({ conditions: { delay: 90 } });
  const [match] = [turning(), hands].map((source, peer) => {
    const own = createMatch({ game, peers: ['0', '1'], transport: network.transport(`${peer}`) });
    network.drive(own, source, { refreshRate: hz });
    return own;
  });
  const shown = smooth(match, read);
  const seen = [];
  for (let frame = 0; frame < frames; frame++) {
    network.run(1000 / hz);
    if (match.state) seen.push({ ...structuredClone({ ...shown() }), real: [...match.state.x] });
  }
  return { match, seen: seen.slice(60) };
}
const steps = (values) => values.slice(1).map((value, at) => Math.abs(value - values[at]));

describe.each([
  ['plain state', {}],
  ['objectState', objectState()],
])('with %s', (_, keeper) => {
  test('a correction is faded and then gone, and the own fighter is drawn where it is', () => {
    const { seen } = watch({ game: gameWith(keeper) });
    const [raw, shown] = [seen.map(({ real }) => real[1]), seen.map(({ other }) => other[0])];
    expect(Math.max(...steps(shown))).toBeLessThan(0.4 * Math.max(...steps(raw)));
    expect(shown.filter((x, at) => x === raw[at]).length).toBeGreaterThan(0.5 * raw.length);
    expect(seen.filter(({ own, real }) => own[0] !== real[0])).toEqual([]);
  });

  test('a fast display gets a step on every frame', () => {
    const moves = steps(watch({ game: gameWith(keeper), hz: 144 }).seen.map(({ own }) => own[0]));
    expect(moves.filter((move) => Math.abs(move - (8 * 60) / 144) < 0.3).length).toBeGreaterThan(0.95 * moves.length);
  });
});

test.each([60, 144])('a teleport that comes late is instant at %i Hz', (hz) => {
  let tick = 0;
  const { seen } = watch({ hz, frames: 5 * hz, hands: () => ({ way: 1, warp: ++tick === 150 }) });
  const xs = seen.map(({ other }) => other[0]);
  expect([xs.some((x) => x > 6000), xs.filter((x) => x > 1400 && x < 6000)]).toEqual([true, []]);
});

function local(step, read, options) {
  const game = defineGame({ version: '1', players: 1, input, init: () => ({ n: 0 }), step });
  const match = createLocalMatch({ game });
  const shown = smooth(match, read, options);
  const seen = [];
  let now = 0;
  const run = (frames) => {
    for (let frame = 0; frame < frames; frame++) {
      now += FRAME / 2.4;
      match.update(now, () => ({}));
      seen.push(structuredClone({ ...shown() }));
    }
    return seen;
  };
  return { game, match, shown, run };
}
const counting = (state) => void state.n++;

test('an angle turns the short way round', () => {
  const { run } = local(counting, ({ n }) => ({ ship: [0, (0.5 * n) % (2 * Math.PI)] }), { angles: [1] });
  const turns = steps(run(200).map(({ ship }) => ship[1])).map((turn) => Math.min(turn, 2 * Math.PI - turn));
  expect(Math.max(...turns.slice(10))).toBeLessThan(0.25);
});

test('keys come and go, whatever their names, in an object that is reused', () => {
  const { run, shown } = local(counting, ({ n }) => ({ [n < 10 ? 'constructor' : 'b']: [n] }));
  expect(run(60).map(Object.keys).map(String)).toEqual(expect.arrayContaining(['constructor', 'b']));
  const [all, { b }] = [shown(), shown()];
  run(5);
  expect([Object.keys(all), shown() === all, all.b === b]).toEqual([['b'], true, true]);
});

test('a seek in a replay is instant', () => {
  const { game, match, run } = local(counting, ({ n }) => ({ a: [n] }));
  const recording = recordReplay(match);
  run(1000);
  const replay = openReplay(game, recording.bytes());
  const shown = smooth(replay, ({ n }) => ({ a: [n] }));
  for (const tick of [100, 98, 400, 20]) {
    replay.seek(tick);
    expect(Math.abs(shown().a[0] - replay.state.n)).toBeLessThanOrEqual(1);
  }
});

test('it stops reading while nothing is drawn, and an error in it costs the match nothing', () => {
  let reads = 0;
  const { match, shown } = local(counting, ({ n }) => ({ a: ++reads && n > 500 ? n : [n] }));
  const play = (from, to) => {
    for (let tick = from; tick < to; tick++) match.update(tick * FRAME, () => ({}));
  };
  shown();
  play(0, 480);
  expect([reads < 70, shown().a[0]]).toEqual([true, match.state.n]);
  play(480, 520);
  expect(shown).toThrow(/a list of numbers for "a"/);
  expect(match.closed).toBe(false);
});

test.each([
  [[{}, places], /a match/],
  [[undefined, 'x'], /a function/],
  [[undefined, places, { angle: 2 }], /angle/],
  [[undefined, places, { angles: 2 }], /list of indices/],
])('a wrong call is refused: %#', ([match = createLocalMatch({ game: gameWith() }), ...rest], message) => {
  expect(() => smooth(match, ...rest)).toThrow(message);
});
