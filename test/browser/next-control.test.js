import { expect, test, vi } from 'vitest';
import { gamepad } from '../../src/browser/gamepad.js';
import { nextControl } from '../../src/browser/next-control.js';
import { fakePad, HAT_AT_REST, hatAt, useFakePage } from './fake-page.js';

const page = useFakePage();
const STANDARD = { mapping: 'standard' };

function show(...states) {
  for (const state of states) {
    page.pads = [state && fakePad(state)];
    vi.advanceTimersByTime(16);
  }
}

test.each([
  ['west', STANDARD, { buttons: [2] }],
  ['button16', STANDARD, { buttons: [16] }],
  ['rightStickUp', STANDARD, { axes: { 2: 0.3, 3: -0.9 } }],
  ['button12', {}, { buttons: [12] }],
  ['axis1-', {}, { axes: { 1: -1 } }],
  ['axis5+', { axes: { 4: -1, 5: -1 } }, { axes: { 4: -1, 5: 1 } }],
  ['dpadLeft', { axes: { 9: HAT_AT_REST } }, { axes: { 9: hatAt(6) } }],
  ['dpadUp', { axes: { 6: HAT_AT_REST } }, { axes: { 6: hatAt(0) } }],
])('gives %s, which the game gets only when it is pressed again', async (control, rest, press) => {
  const pressed = { ...rest, ...press };
  show(rest);
  const source = gamepad(JSON.parse(JSON.stringify({ jump: control })));
  const next = nextControl();
  show(rest);
  page.pads = [fakePad(pressed)];
  expect(source(0).jump).toBe(false);
  show(pressed);
  expect(await next).toEqual({ device: 'gamepad', control, pad: 0 });
  const jumps = [pressed, rest, pressed].map((state) => [show(state), source(0).jump][1]);
  expect([jumps, vi.getTimerCount()]).toEqual([[false, false, true], 0]);
});

test('what is held already counts only after it has been let go', async () => {
  const held = { ...STANDARD, buttons: [0], axes: { 0: 0.65 } };
  show(held);
  const next = nextControl();
  show(held, { ...held, axes: { 0: 0.55 } }, held, STANDARD, { ...STANDARD, axes: { 0: 1 } });
  expect((await next).control).toBe('leftStickRight');
  expect(page.key('keydown', 'KeyA')).toBe(false);
});

test('letting go of the trigger that answered one call does not answer the next', async () => {
  const trigger = (value, buttons) => ({ axes: { 2: value }, buttons });
  show(trigger(-1));
  const first = nextControl();
  show(trigger(1));
  expect((await first).control).toBe('axis2+');
  const second = nextControl();
  show(trigger(1), trigger(0), trigger(-1), trigger(-1, [3]));
  expect((await second).control).toBe('button3');
});

test('a pad that appears gives the press that woke it, and not its resting axes', async () => {
  const next = nextControl();
  show(null, { id: 'pedals', axes: { 0: -1, 1: 1 } }, { index: 2, buttons: [5] });
  expect(await next).toEqual({ device: 'gamepad', control: 'button5', pad: 2 });
});

test('gives a key, and not one that repeats or has no code', async () => {
  const next = nextControl();
  page.key('keydown', 'Enter', { repeat: true });
  for (const code of ['', 'Unidentified', 'ShiftRight']) page.key('keydown', code);
  expect(await next).toEqual({ device: 'keyboard', control: 'ShiftRight' });
});

test.each([true, false])('an abort (before the call: %s) rejects, and leaves the devices alone', async (isEarly) => {
  const controller = new AbortController();
  if (isEarly) controller.abort();
  const next = nextControl({ signal: controller.signal });
  controller.abort();
  await expect(next).rejects.toMatchObject({ code: 'aborted' });
  show({ buttons: [0] });
  expect([page.key('keydown', 'KeyA'), gamepad({ a: 'south' })(0).a, vi.getTimerCount()]).toEqual([false, true, 0]);
});

test.each([{ signal: 5 }, { sginal: undefined }, new AbortController().signal])('refuses the options %j', (options) =>
  expect(nextControl(options)).rejects.toMatchObject({ code: 'invalid-option' }),
);
