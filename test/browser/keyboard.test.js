import { expect, test, vi } from 'vitest';
import { keyboard } from '../../src/browser/keyboard.js';
import { useFakePage } from './fake-page.js';

const page = useFakePage();
const down = (code, more) => page.key('keydown', code, more);
const up = (code, more) => page.key('keyup', code, more);
const tap = (code) => [down(code), up(code)];
const ticks = (source, count, player = 0) => Array.from({ length: count }, () => +source(player).punch).join('');

test('a held key is down on every tick, however it repeats', () => {
  const source = keyboard({ punch: 'KeyJ' });
  for (let i = 0; i < 5; i++) down('KeyJ');
  expect(ticks(source, 3)).toBe('111');
  up('KeyJ');
  expect(ticks(source, 2)).toBe('00');
});

test.each([
  [1, '100000'],
  [2, '101000'],
  [30, '101000'],
])('%i taps between two ticks read as %s', (taps, expected) => {
  const source = keyboard({ punch: 'KeyJ' });
  for (let i = 0; i < taps; i++) tap('KeyJ');
  expect(ticks(source, 6)).toBe(expected);
});

test('a release and a press between two ticks make a new press', () => {
  const source = keyboard({ punch: 'KeyJ' });
  down('KeyJ');
  source(0);
  up('KeyJ');
  down('KeyJ');
  expect(ticks(source, 3)).toBe('011');
});

test('taps from long before the next tick are dropped, and a key still held is not', () => {
  const source = keyboard({ punch: 'KeyJ', jump: 'KeyW' });
  tap('KeyJ');
  down('KeyW');
  vi.advanceTimersByTime(2000);
  expect(source(0)).toEqual({ punch: false, jump: true });
  tap('KeyJ');
  vi.advanceTimersByTime(2000);
  tap('KeyJ');
  expect(ticks(source, 4)).toBe('1000');
});

test('each local player who shares a source gets the tap', () => {
  const source = keyboard({ punch: 'KeyJ' });
  tap('KeyJ');
  expect([ticks(source, 2, 0), ticks(source, 2, 1)]).toEqual(['10', '10']);
});

test.each([
  ['the window loses focus', () => window.dispatchEvent(new Event('blur'))],
  ['the tab is hidden', () => page.setHidden(true)],
  ['Command is let go', () => up('MetaLeft', { key: 'Meta' })],
])('keys are released when %s', (_, happen) => {
  const source = keyboard({ punch: 'KeyJ' });
  down('KeyJ');
  expect(ticks(source, 1)).toBe('1');
  happen();
  expect(ticks(source, 2)).toBe('00');
});

test('a button with two keys is down until both are up', () => {
  const source = keyboard({ punch: ['KeyJ', 'Space'] });
  down('KeyJ');
  down('Space');
  up('KeyJ');
  expect(ticks(source, 2)).toBe('11');
  up('Space');
  expect(ticks(source, 1)).toBe('0');
});

test('keys drive an axis, and its sides cancel out', () => {
  const source = keyboard({ x: { negative: 'KeyA', positive: 'KeyD' } });
  const steps = [() => down('KeyA'), () => down('KeyD'), () => up('KeyA'), () => up('KeyD'), () => tap('KeyA')];
  const read = (step) => {
    step();
    return source(0).x;
  };
  expect(steps.map(read)).toEqual([-1, 0, 1, 0, -1]);
});

test.each([
  { target: { localName: 'input', type: 'text' } },
  { target: { localName: 'textarea' } },
  { target: { localName: 'div', isContentEditable: true } },
  { ctrlKey: true },
  { altKey: true },
  { metaKey: true },
])('typing and shortcuts are left to the browser: %j', (more) => {
  const source = keyboard({ punch: 'KeyJ' });
  expect(down('KeyJ', more)).toBe(false);
  expect(ticks(source, 1)).toBe('0');
});

test.each([{}, { shiftKey: true }, { ctrlKey: true }, { target: { localName: 'input', type: 'range' } }])(
  'a bound key is taken from the browser, and no other: %j',
  (more) => {
    const source = keyboard({ punch: 'Space', block: 'ControlLeft' });
    expect([down('Space', more), down('Tab', more)]).toEqual([true, false]);
    expect(ticks(source, 1)).toBe('1');
  },
);

test('remap replaces the bindings, unless the new ones are invalid', () => {
  const source = keyboard({ punch: 'KeyJ' });
  down('KeyJ');
  source.remap({ punch: 'KeyK' });
  expect(ticks(source, 1)).toBe('0');
  expect(() => source.remap({ punch: 'k' })).toThrow(/"punch" must be bound to a KeyboardEvent.code.*not "k"/);
  tap('KeyK');
  expect(ticks(source, 2)).toBe('10');
});

test('dispose releases the keys and stops listening', () => {
  const source = keyboard({ punch: 'KeyJ' });
  down('KeyJ');
  source.dispose();
  source.remap({ punch: 'KeyJ' });
  expect(down('KeyJ')).toBe(false);
  expect(ticks(source, 1)).toBe('0');
});

test.each([[undefined], [['KeyA']], [{ punch: 74 }], [{ punch: ' ' }], [{ x: { left: 'KeyA' } }]])(
  'refuses the bindings %j',
  (bindings) => expect(() => keyboard(bindings)).toThrow(expect.objectContaining({ code: 'invalid-option' })),
);

test('with no DOM it gives no input', () => {
  vi.unstubAllGlobals();
  expect(keyboard({ punch: 'KeyJ' })(0)).toEqual({ punch: false });
});

test.each([
  ['Left', '"ArrowLeft"'],
  ['Shift', '"ShiftLeft" or "ShiftRight"'],
  ['Ctrl', '"ControlLeft" or "ControlRight"'],
  ['LeftAlt', '"AltLeft"'],
  ['Esc', '"Escape"'],
  ['Return', '"Enter"'],
  ['Spacebar', '"Space"'],
  ['Keya', '"KeyA"'],
  ['Key1', '"Digit1"'],
  ['Num4', '"Numpad4"'],
  ['Jump', 'not "Jump"'],
])('the name %s is reported with %s, and the other keys work', (name, meant) => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  const source = keyboard({ jump: name, punch: 'KeyJ' });
  expect(warn.mock.calls).toEqual([[expect.stringContaining(meant)]]);
  warn.mockRestore();
  down('KeyJ');
  expect(ticks(source, 1)).toBe('1');
});

test.each([
  ['a', 'KeyA'],
  ['W', 'KeyW'],
  ['1', 'Digit1'],
  ['space', 'Space'],
  [' ', 'Space'],
  ['f5', 'F5'],
  ['arrowup', 'ArrowUp'],
])('the name %j is refused in favour of %s', (name, meant) =>
  expect(() => keyboard({ punch: name })).toThrow(`Did you mean "${meant}"?`),
);

test('rare key codes work without a warning', () => {
  const warn = vi.spyOn(console, 'warn');
  for (const code of 'IntlRo Lang1 F24 NumpadParenLeft NumpadEqual MediaPlayPause NonConvert Fn Select'.split(' ')) {
    const source = keyboard({ punch: code });
    down(code);
    expect(ticks(source, 1)).toBe('1');
  }
  expect(warn).not.toHaveBeenCalled();
  warn.mockRestore();
});

test.each([
  ['MacIntel', '0'],
  ['Win32', '1'],
])('on %s, a held key reads %s after a bound Meta is let go', (platform, expected) => {
  vi.stubGlobal('navigator', { platform });
  const source = keyboard({ punch: 'KeyJ', block: 'MetaLeft' });
  down('KeyJ');
  source(0);
  up('MetaLeft', { key: 'Meta' });
  expect(ticks(source, 1)).toBe(expected);
});
