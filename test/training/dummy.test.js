import { expect, test } from 'vitest';
import { createDummy, createLocalMatch } from '../../src/index.js';
import { displayFor, errorOf, game } from './support.js';

const PATTERN = 'LLR.RRL..R';
const padOf = (letter) => ({ left: letter === 'L', right: letter === 'R' });

function practice(options) {
  const match = createLocalMatch({ game, inputDelay: 3 });
  const dummy = createDummy(match, options);
  const run = displayFor(match, [() => ({}), dummy]);
  run(5);
  const since = (frame) =>
    match.state.log
      .slice(frame)
      .map((pads) => pads[1])
      .join('');
  /** Plays on through a pause, steps and three speeds. */
  const stumble = () => {
    run(2);
    match.pause();
    run(9);
    match.step();
    match.step();
    run(4);
    match.resume();
    for (const speed of [0.5, 3, 1]) {
      match.speed = speed;
      run(10);
    }
  };
  return { match, dummy, run, since, stumble };
}

test('it records and plays one input a frame, through pauses, steps and speeds', () => {
  const { match, dummy, since, stumble } = practice();
  dummy.record(() => padOf(PATTERN[(match.frame - 5) % 10]));
  stumble();
  expect(dummy.mode).toBe('recording');
  dummy.stop();
  const { frame } = match;
  expect(dummy.recording).toEqual([...PATTERN.repeat(9).slice(0, frame - 5)].map(padOf));
  dummy.recording = JSON.parse(JSON.stringify(dummy.recording.slice(0, 10)));
  dummy.play({ loop: true });
  stumble();
  expect(match.frame - frame).toBeGreaterThan(30);
  expect(since(frame)).toBe(PATTERN.repeat(9).slice(0, match.frame - frame));
});

test('a load takes a playback back with it, or starts it anew if the save is older', () => {
  const { match, dummy, run, since } = practice();
  const older = match.save();
  run(20);
  dummy.recording = [...PATTERN].map(padOf);
  dummy.play();
  run(4);
  const midway = match.save();
  for (const [saved, from, updates] of [
    [midway, 25, 8],
    [midway, 25, 8],
    [older, 5, 12],
  ]) {
    match.load(saved);
    expect(dummy.mode).toBe('playing');
    run(updates);
    expect([since(from), dummy.mode]).toEqual([`${PATTERN}..`, 'idle']);
  }
});

test('a load takes back what was recorded since the save', () => {
  const { match, dummy, run } = practice();
  const pad = padOf('L');
  dummy.record(() => pad);
  run(2);
  const saved = match.save();
  run(9);
  match.load(saved);
  Object.assign(pad, padOf('R'));
  run(1);
  expect(dummy.recording).toEqual([...'LLR'].map(padOf));
});

test('mirror turns a recording round when the dummy has changed sides', () => {
  let facesLeft = true;
  const { dummy, run, since } = practice({ mirror: (pad) => (facesLeft ? { left: pad.right, right: pad.left } : pad) });
  dummy.record(() => ({ left: true }));
  run(2);
  dummy.play({ loop: true });
  run(2);
  facesLeft = false;
  run(2);
  expect(since(5)).toBe('LLLLRR');
});

test('mistakes are named', () => {
  const { match, dummy } = practice();
  expect(() => createDummy({})).toThrow(errorOf('invalid-option', /createLocalMatch/));
  expect(() => createDummy(match, { player: 2 })).toThrow(/Player 2/);
  expect(() => dummy.record()).toThrow(/must be a function/);
  expect(() => dummy.play({ looped: true })).toThrow(/looped/);
  for (const recording of ['LR', [null], [{ kick: true }]])
    expect(() => Object.assign(dummy, { recording })).toThrow(expect.objectContaining({ name: 'HitconfirmError' }));
  dummy.play({ loop: true });
  expect([dummy.mode, dummy(1)]).toEqual(['idle', {}]);
});
