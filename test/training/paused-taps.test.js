import { expect, test, vi } from 'vitest';
import { keyboard } from '../../src/browser/keyboard.js';
import { createDummy, createLocalMatch, defineGame, defineInput, recordReplay } from '../../src/index.js';
import { useFakePage } from '../browser/fake-page.js';
import { verified } from '../replay/replay-support.js';
import { displayFor, game } from './support.js';

const page = useFakePage();
const nobody = () => ({});

/** A match that has been asked to pause. `wait` lets a second pass, and `steps` gives the frames that it plays. */
function paused({ sourcesFor = (_, keys) => [keys, nobody], bindings, ...options } = {}) {
  const match = createLocalMatch({ game, ...options });
  const run = displayFor(match, sourcesFor(match, keyboard(bindings ?? { left: 'KeyA', right: 'KeyD' })));
  run(10);
  match.pause();
  const wait = () => {
    run(60);
    vi.advanceTimersByTime(1000);
  };
  const tap = (code) => [page.key('keydown', code), page.key('keyup', code)];
  const steps = (count) =>
    Array.from({ length: count }, () => {
      match.step();
      wait();
      return match.state.log.at(-1);
    });
  return { match, run, wait, tap, steps };
}

test.each([0, 2, 6])('with a delay of %i, a tap in a pause is played by the next step, once', (inputDelay) => {
  const { match, run, wait, tap, steps } = paused({ inputDelay });
  const recording = recordReplay(match);
  for (const ticksBeforeStep of [60, 0, 1, 2, 600]) {
    tap('KeyA');
    run(ticksBeforeStep);
    expect(steps(2)).toEqual(['L.', '..']);
  }
  expect(match.state.presses).toBe(5);
  match.end();
  wait();
  expect(verified(recording.bytes(), game).badTick).toBeUndefined();
});

test('a key that was held for a step, or into the pause, makes no tap when it is let go', () => {
  const { match, wait, steps } = paused();
  page.key('keydown', 'KeyA');
  wait();
  expect(steps(1)).toEqual(['L.']);
  page.key('keyup', 'KeyA');
  wait();
  expect(steps(1)).toEqual(['..']);

  match.resume();
  page.key('keydown', 'KeyD');
  wait();
  match.pause();
  wait();
  page.key('keyup', 'KeyD');
  wait();
  expect(steps(1)).toEqual(['..']);
});

test('a resume and a load drop the taps', () => {
  const { match, wait, tap, steps } = paused();
  tap('KeyA');
  wait();
  match.load(match.save());
  wait();
  expect(steps(1)).toEqual(['..']);
  tap('KeyA');
  wait();
  match.resume();
  wait();
  match.pause();
  wait();
  expect([steps(1), match.state.presses]).toEqual([['..'], 0]);
});

test('taps of a button and an axis join what is held', () => {
  const steering = defineGame({
    version: '1',
    input: defineInput({ x: 'axis', fire: 'button', duck: 'button' }),
    init: () => ({ log: [] }),
    step: (state, [pad]) => void state.log.push({ ...pad }),
  });
  const bindings = { x: { negative: 'KeyA' }, fire: 'KeyJ', duck: 'KeyS' };
  const { wait, tap, steps } = paused({ game: steering, bindings });
  for (const code of ['KeyA', 'KeyJ']) tap(code);
  wait();
  page.key('keydown', 'KeyS');
  expect(steps(2)).toEqual([
    { x: -1, fire: true, duck: true },
    { x: 0, fire: false, duck: true },
  ]);
});

test("a dummy records the taps that it plays, and a bot in the dummy's place makes none", () => {
  let dummy;
  let controls;
  let botPad = {};
  const sourcesFor = (match, keys) => {
    [dummy, controls] = [createDummy(match), keys];
    return [nobody, (player) => (dummy.mode === 'idle' ? botPad : dummy(player))];
  };
  const { wait, tap, steps } = paused({ sourcesFor });
  for (botPad of [{}, { right: true }, {}]) wait();
  expect(steps(1)).toEqual(['..']);

  dummy.record(controls);
  tap('KeyA');
  wait();
  expect(steps(2)).toEqual(['.L', '..']);
  tap('KeyD');
  wait();
  dummy.play();
  expect(steps(2)).toEqual(['.L', '..']);
});
