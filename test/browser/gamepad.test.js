import { expect, test, vi } from 'vitest';
import { gamepad } from '../../src/browser/gamepad.js';
import { useFakePage } from './fake-page.js';

const page = useFakePage();
const STICK = {
  x: { negative: 'leftStickLeft', positive: 'leftStickRight' },
  y: { negative: 'leftStickUp', positive: 'leftStickDown' },
};

function pad(index, values = {}, axes = [0, 0, 0, 0]) {
  const buttons = Array.from({ length: 17 }, (_, at) => ({ value: values[at] ?? 0, pressed: values[at] > 0.1 }));
  return { index, id: `pad ${index}`, connected: true, buttons, axes };
}

test('follows a pad that is plugged in and pulled out', () => {
  const source = gamepad({ jump: 'south', left: 'dpadLeft' });
  expect(source(0)).toEqual({ jump: false, left: false });
  page.pads = [null, pad(1, { 0: 1, 14: 1 })];
  expect(source(0)).toEqual({ jump: true, left: true });
  page.pads[1].connected = false;
  expect(source(0)).toEqual({ jump: false, left: false });
});

test('a chosen pad stays the same one when another is pulled out', () => {
  const sources = [0, 1, ({ id }) => id === 'pad 1'].map((choice) => gamepad({ jump: 'south' }, { pad: choice }));
  for (const first of [pad(0), null]) {
    page.pads = [first, pad(1, { 0: 1 })];
    expect(sources.map((source) => source(0).jump)).toEqual([false, true, true]);
  }
});

test('the dead zone is round, and the rest of the travel is stretched from 0 to 1', () => {
  const source = gamepad(STICK);
  const at = (x, y) => {
    page.pads = [pad(0, {}, [x, y, 0, 0])];
    return source(0);
  };
  expect(at(0.14, -0.14)).toEqual({ x: 0, y: 0 });
  expect(at(-0.6, 0)).toEqual({ x: expect.closeTo(-0.5), y: 0 });
  expect(at(0.1, 0.995)).toEqual({ x: expect.closeTo(0.1), y: expect.closeTo(0.995) });
  expect(at(1, 1)).toEqual({ x: expect.closeTo(Math.SQRT1_2), y: expect.closeTo(Math.SQRT1_2) });
  expect(at(1.02, 0).x).toBe(1);
});

test.each([
  [20, { right: true, down: false }],
  [25, { right: true, down: true }],
  [65, { right: true, down: true }],
  [70, { right: false, down: true }],
])('as buttons, a stick at %i° is %j', (degrees, expected) => {
  const angle = (degrees * Math.PI) / 180;
  page.pads = [pad(0, {}, [0, 0, Math.cos(angle), Math.sin(angle)])];
  expect(gamepad({ right: 'rightStickRight', down: 'rightStickDown' })(0)).toEqual(expected);
});

test('a trigger is an axis or a button, and controls may be named by number', () => {
  page.pads = [pad(0, { 7: 0.25, 16: 1 }, [0, 0, 0, 0, -1, 1])];
  const bindings = { gas: { positive: 'rightTrigger' }, fire: 'rightTrigger', home: 'button16', up: 'axis4-' };
  expect(gamepad({ ...bindings, none: ['button40', 'axis9+', 'axis4+'] })(0)).toEqual({
    gas: 0.25,
    fire: false,
    home: true,
    up: true,
    none: false,
  });
  expect(gamepad(bindings, { threshold: 0.2 })(0).fire).toBe(true);
});

test.each([
  ['remapped', (source) => source.remap({ jump: 'north' })],
  ['disposed', (source) => source.dispose()],
  ['hidden', () => page.setHidden(true)],
  ['without the Gamepad API', () => vi.stubGlobal('navigator', {})],
])('a held button is released once %s', (_, happen) => {
  page.pads = [pad(0, { 0: 1 })];
  const source = gamepad({ jump: 'south' });
  expect(source(0).jump).toBe(true);
  happen(source);
  expect(source(0).jump).toBe(false);
});

test.each([
  [{ jump: 'A' }, {}, /"jump" must be bound to a gamepad control/],
  [STICK, { deadZone: 1 }, /deadZone/],
  [STICK, { threshold: 0 }, /threshold/],
  [STICK, { pad: -1 }, /pad must be/],
])('refuses %j with %j', (bindings, options, message) => expect(() => gamepad(bindings, options)).toThrow(message));
