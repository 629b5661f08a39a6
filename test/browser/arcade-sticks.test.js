import { expect, test, vi } from 'vitest';
import { gamepad } from '../../src/browser/gamepad.js';
import { fakePad, HAT_AT_REST, hatAt, useFakePage } from './fake-page.js';

const page = useFakePage();
const DPAD = { up: 'dpadUp', down: 'dpadDown', left: 'dpadLeft', right: 'dpadRight' };
const STICK = { up: 'leftStickUp', down: 'leftStickDown', left: 'leftStickLeft', right: 'leftStickRight' };
const CLOCKWISE = ['up', 'up right', 'right', 'down right', 'down', 'down left', 'left', 'up left'];
const heldIn = (source) =>
  Object.entries(source(0))
    .flatMap(([name, isHeld]) => (isHeld ? name : []))
    .join(' ');

/** What is held after each move of one axis of the first pad, a frame apart. */
const follow = (source, axis, values) =>
  values.map((value) => {
    page.pads[0].axes[axis] = value;
    vi.advanceTimersByTime(16);
    return heldIn(source);
  });

test.each([
  [9, HAT_AT_REST],
  [9, 23 / 7],
  [4, HAT_AT_REST],
  [0, HAT_AT_REST],
])('a hat on axis %i that rests at %f gives eight directions, and nothing at rest', (axis, rest) => {
  page.pads = [fakePad()];
  const source = gamepad({ ...DPAD, stray: [`axis${axis}+`, `axis${axis}-`, ...Object.values(STICK)] });
  const turn = CLOCKWISE.map((_, eighth) => hatAt(eighth));
  expect(follow(source, axis, [0, rest, ...turn, rest, 0])).toEqual(['', '', ...CLOCKWISE, '', '']);
});

test('a lever that is held while the page loads works at once, or from its first move if it could be a trigger', () => {
  page.pads = [fakePad({ axes: { 9: hatAt(2) } })];
  expect(heldIn(gamepad(DPAD))).toBe('right');
  page.pads = [fakePad({ axes: { 9: hatAt(0) } })];
  expect(follow(gamepad(DPAD), 9, [0, 1, 0].map(hatAt))).toEqual(['', 'up right', 'up']);
});

test('button 12 is the d-pad only on a pad without a hat', () => {
  const source = gamepad({ ...DPAD, home: 'button12' });
  page.pads = [fakePad({ buttons: [12] })];
  expect(heldIn(source)).toBe('up home');
  expect(follow(source, 9, [HAT_AT_REST])).toEqual(['home']);
});

test.each([
  [2, -1],
  [0, -1],
  [1, 1],
])('a trigger or pedal on axis %i that rests at %i is held only while it is pressed', (axis, rest) => {
  page.pads = [fakePad({ axes: { [axis]: rest } })];
  const [towards, away] = rest < 0 ? '+-' : '-+';
  const source = gamepad({ pressed: `axis${axis}${towards}`, resting: `axis${axis}${away}` });
  const travel = [1, 0.98, 0.6, 0, -1, 0, 0.6, 1].map((value) => value * rest);
  expect(follow(source, axis, travel)).toEqual(['', '', '', '', 'pressed', '', '', '']);
});

test('pedals that are plugged in beside a pad, or in its place, hold nothing', () => {
  const source = gamepad(STICK);
  const pedals = (index) => fakePad({ index, id: 'pedals', axes: { 0: -1, 1: 1 } });
  page.pads = [fakePad(), pedals(1)];
  expect(follow(source, 0, [0, 1])).toEqual(['', 'right']);
  page.pads = [pedals(0)];
  expect(heldIn(source)).toBe('');
  page.pads = [fakePad()];
  expect(follow(source, 0, [0, -1])).toEqual(['', 'left']);
});

test.each([
  ['springs back', [-1, 0, -1]],
  ['is eased back', [-1, -0.6, -0.2, ...Array(15).fill(0.04), -1]],
  ['is pushed further', [-0.7, -1]],
])('a stick that is held while the page loads counts once it %s', (_, values) => {
  page.pads = [fakePad({ axes: { 0: values[0] } })];
  expect(follow(gamepad(STICK), 0, values)).toEqual([...Array(values.length - 1).fill(''), 'left']);
});

test('a standard pad counts from the first moment, and a hidden tab forgets no pad', () => {
  page.pads = [fakePad({ mapping: 'standard', axes: { 0: -1 } })];
  const source = gamepad(STICK);
  expect(heldIn(source)).toBe('left');
  page.pads = [fakePad()];
  follow(source, 0, [0]);
  page.setHidden(true);
  expect(follow(source, 0, [1])).toEqual(['']);
  page.setHidden(false);
  expect(heldIn(source)).toBe('right');
});

test.each([
  ['A', '"south"'],
  ['L1', '"leftBumper"'],
  ['up', '"dpadUp"'],
  ['DPad-Left', '"dpadLeft"'],
  ['axis2', '"axis2-" or "axis2+"'],
  ['7', '"button7"'],
])('the name %s is refused in favour of %s', (name, meant) =>
  expect(() => gamepad({ jump: name })).toThrow(`Did you mean ${meant}?`),
);
