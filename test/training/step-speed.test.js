import { afterEach, expect, test, vi } from 'vitest';
import { createLocalMatch, recordReplay, runLoop } from '../../src/index.js';
import { verified } from '../replay/replay-support.js';
import { displayFor, errorOf, game } from './support.js';

afterEach(() => vi.useRealTimers());

test.each([0, 2, 6])('with a delay of %i, step plays one frame of what is held now, and stays paused', (inputDelay) => {
  const match = createLocalMatch({ game, inputDelay });
  let held = {};
  const run = displayFor(match, [() => held, () => ({})]);
  run(10);
  match.pause();
  for (const [i, pad] of [{ left: true }, { left: true }, { right: true }, {}].entries()) {
    held = pad;
    match.step();
    run(i * 4);
    expect([match.status, match.frame]).toEqual(['paused', 11 + i]);
  }
  expect(match.state).toMatchObject({ presses: 1 });
  expect(match.state.log.slice(10)).toEqual(['L.', 'L.', 'R.', '..']);
  for (let i = 0; i < 100; i++) match.step();
  match.resume();
  run(20);
  expect([match.status, match.frame]).toEqual(['running', 134 - inputDelay]);
});

test('step works before the first update, keeps a forfeit, and does nothing after the end', () => {
  const match = createLocalMatch({ game });
  match.forfeit(1);
  match.step();
  expect(match).toMatchObject({ status: 'paused', frame: 1 });
  displayFor(match)(5);
  match.step();
  expect(match.result).toMatchObject({ reason: 'forfeit', frame: 1 });
});

test.each([30, 60, 144].flatMap((hertz) => [0.05, 0.5, 0.98, 2, 30].map((speed) => [speed, hertz])))(
  'speed %f on a display of %i Hz',
  (speed, hertz) => {
    const match = createLocalMatch({ game: { ...game, step() {} }, checksumInterval: 1 });
    const recording = recordReplay(match);
    const run = displayFor(match, undefined, hertz);
    run(hertz);
    const saved = match.save();
    match.speed = speed;
    match.load(saved);
    run(4 * hertz);
    expect(Math.abs(match.frame - saved.frame - 240 * speed)).toBeLessThanOrEqual(1);
    expect(verified(recording.bytes(), match.game).badTick).toBeUndefined();
  },
);

test('in slow motion alpha rises through each frame', () => {
  const match = createLocalMatch({ game });
  match.speed = 0.25;
  const run = displayFor(match);
  for (let i = 0; i < 40; i++) {
    run(1);
    expect(match.frame - 1 + match.alpha).toBeCloseTo(i / 4);
  }
});

test('runLoop on a timer follows speed and step', () => {
  vi.useFakeTimers();
  const match = createLocalMatch({ game });
  runLoop(match, { input: () => ({ right: true }) });
  for (const speed of [0.1, 4, 1]) {
    const before = match.frame;
    match.speed = speed;
    vi.advanceTimersByTime(2000);
    expect(Math.abs(match.frame - before - 120 * speed)).toBeLessThan(8 * Math.min(speed, 1) + 1);
  }
  const { frame } = match;
  match.step();
  vi.advanceTimersByTime(500);
  expect([match.frame, match.state.log.at(-1)]).toEqual([frame + 1, 'RR']);
  match.close();
});

test.each([0, -1, 101, Number.NaN, '2', undefined])('speed cannot be %s', (speed) => {
  const match = createLocalMatch({ game });
  expect(() => Object.assign(match, { speed })).toThrow(errorOf('invalid-option', /0.01 to 100/));
  expect(match.speed).toBe(1);
});
