import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { combineInputs } from '../../src/browser/combine.js';
import { gamepad } from '../../src/browser/gamepad.js';
import { keyboard } from '../../src/browser/keyboard.js';
import { runLoop } from '../../src/browser/run-loop.js';
import { useFakePage } from './fake-page.js';

const page = useFakePage();
const KEYS = { left: 'KeyA', right: 'KeyD', punch: 'KeyJ' };
const plugIn = () => {
  page.pads = [{ index: 0, connected: true, buttons: [{ value: 0, pressed: false }], axes: [0, 0, 0, 0] }];
};
const pressSouth = (pressed) => Object.assign(page.pads[0].buttons[0], { value: +pressed, pressed });

test.each([
  ['a keyboard', () => keyboard(KEYS)],
  ...['neutral', 'lastWins'].map((whenOpposed) => [
    `opposites with ${whenOpposed}`,
    () => combineInputs([keyboard(KEYS), gamepad({ punch: 'south' })], { opposites: [['left', 'right']], whenOpposed }),
  ]),
])('a peek at %s gives the next sample, and does not change which presses share a tick', (_, make) => {
  const step = fc.oneof(
    {
      weight: 6,
      arbitrary: fc.record({
        type: fc.constantFrom('keydown', 'keyup'),
        code: fc.constantFrom(...Object.values(KEYS)),
      }),
    },
    { weight: 3, arbitrary: fc.record({ player: fc.nat(1) }) },
    fc.record({ south: fc.boolean() }),
    fc.record({ wait: fc.constantFrom(5, 300, 600) }),
  );
  fc.assert(
    fc.property(fc.array(step, { maxLength: 60, size: 'max' }), (steps) => {
      plugIn();
      const [peeked, untouched] = [make(), make()];
      for (const { type, code, player, south, wait } of steps) {
        if (type) page.key(type, code);
        if (wait) vi.advanceTimersByTime(wait);
        if (south !== undefined) pressSouth(south);
        const peeks = [peeked.peek(0), peeked.peek(1)];
        if (player === undefined) continue;
        const sample = untouched(player);
        expect([peeks[player], peeked(player)]).toEqual([sample, sample]);
      }
      peeked.dispose();
      untouched.dispose();
    }),
    { seed: 1 },
  );
});

describe('onChange', () => {
  test('of a keyboard tells of presses, releases and a lost focus, when peek has them already', () => {
    const source = keyboard(KEYS);
    const seen = [];
    const stop = source.onChange(() => seen.push(source.peek(0).punch));
    for (const act of [
      () => page.key('keydown', 'KeyJ'),
      () => page.key('keydown', 'KeyJ', { repeat: true }),
      () => page.key('keydown', 'KeyZ'),
      () => page.key('keyup', 'KeyZ'),
      () => page.key('keyup', 'KeyJ'),
      () => page.key('keydown', 'KeyJ'),
      () => window.dispatchEvent(new Event('blur')),
      stop,
      () => page.key('keydown', 'KeyJ'),
    ]) {
      act();
      source(0);
    }
    expect(seen).toEqual([true, false, true, false]);
  });

  test.each([
    ['is stopped', (stop) => stop()],
    ['is disposed of', (_, source) => source.dispose()],
  ])('of a gamepad tells of a change within 4 ms, until it %s', (_, end) => {
    const source = gamepad({ punch: 'south' });
    const listener = vi.fn();
    const stop = source.onChange(listener);
    plugIn();
    vi.advanceTimersByTime(1000);
    expect(listener).not.toHaveBeenCalled();
    pressSouth(true);
    vi.advanceTimersByTime(4);
    expect(listener).toHaveBeenCalledOnce();
    end(stop, source);
    pressSouth(false);
    vi.advanceTimersByTime(300);
    expect([listener.mock.calls.length, vi.getTimerCount()]).toEqual([1, 0]);
  });
});

describe('in combineInputs, a source without peek', () => {
  test('is not called for a peek, and counts as what it gave last', () => {
    const touch = vi.fn(() => ({ left: true }));
    const source = combineInputs([keyboard(KEYS), touch]);
    expect(source.peek(0).left).toBe(false);
    source(0);
    page.key('keydown', 'KeyJ');
    expect(source.peek(0)).toEqual({ left: true, right: false, punch: true });
    expect(touch).toHaveBeenCalledOnce();
  });

  test('may fill one object for every player', () => {
    const values = {};
    const source = combineInputs([(player) => Object.assign(values, { left: player === 0 })]);
    expect([source(0), source(1), source.peek(0)]).toEqual([{ left: true }, { left: false }, { left: true }]);
  });
});

describe('runLoop', () => {
  /** Samples once an update, and notes each hint that differs from the last sample. */
  function hintedMatch() {
    let sampled = false;
    const match = { closed: false, hints: [] };
    match.update = (_, input) => {
      sampled = [input].flat()[0](0).punch;
      return 10;
    };
    match.poll = vi.fn((now, input) => {
      const next = input && !match.closed ? [input].flat()[0].peek(0).punch : sampled;
      if (next !== sampled) match.hints.push([now, next]);
      return Infinity;
    });
    return match;
  }
  const after = (ms, act) => [vi.advanceTimersByTime(ms), act()];

  test.each([
    ['a keyboard', () => keyboard(KEYS)],
    ['combined sources', () => combineInputs([() => ({}), combineInputs([keyboard(KEYS)])])],
    ['a list with one source twice', () => Array(2).fill(keyboard(KEYS))],
  ])('hints a press on %s at once, and the release of a short tap once its press is sampled', (_, make) => {
    const match = hintedMatch();
    runLoop(match, { input: make() });
    after(5, () => page.key('keydown', 'KeyJ'));
    expect(match.hints).toEqual([[5, true]]);
    after(5, () => page.key('keyup', 'KeyJ'));
    after(6, page.paint);
    expect(match.hints.at(-1)).toEqual([16, false]);
  });

  test('polls a gamepad between frames only while the match takes hints', () => {
    plugIn();
    const match = hintedMatch();
    const reads = vi.spyOn(navigator, 'getGamepads');
    const readsBetweenFrames = () => {
      page.paint();
      reads.mockClear();
      vi.advanceTimersByTime(16);
      return reads.mock.calls.length;
    };
    runLoop(match, { input: gamepad({ punch: 'south' }) });
    match.poll.mockReturnValueOnce(Infinity);
    expect(readsBetweenFrames()).toBe(0);
    expect(readsBetweenFrames()).toBeGreaterThanOrEqual(4);
  });

  test('wakes for the repeat of a hint', () => {
    const match = hintedMatch();
    runLoop(match, { input: keyboard(KEYS) });
    after(1, page.paint);
    match.poll.mockReturnValueOnce(4);
    page.key('keydown', 'KeyJ');
    vi.advanceTimersByTime(4);
    expect(match.poll).toHaveBeenLastCalledWith(5);
  });

  test.each([
    ['it is stopped', (stop) => stop()],
    ['the match is closed', (_, match) => [Object.assign(match, { closed: true }), page.key('keydown', 'KeyA')]],
  ])('stops listening when %s', (_, end) => {
    plugIn();
    const match = hintedMatch();
    end(runLoop(match, { input: combineInputs([keyboard(KEYS), gamepad({ punch: 'south' })]) }), match);
    match.poll.mockClear();
    page.key('keydown', 'KeyJ');
    expect([match.poll.mock.calls, vi.getTimerCount()]).toEqual([[], 0]);
  });
});
