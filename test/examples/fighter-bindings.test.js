import { afterEach, expect, test, vi } from 'vitest';
import { rebind, unbind } from '../../examples/demo/controls-layouts.js';
import { DEFAULT_LAYOUTS, savedLayouts } from '../../examples/fighter/index.js';

afterEach(() => vi.unstubAllGlobals());

const slot = (action, place, owner = 'alone') => ({ owner, device: 'keyboard', action, place });

test.each([
  ['keeps the other key', slot('up', 0), 'Space', { up: ['Space', 'ArrowUp'] }],
  ['changes a second key', slot('up', 1), 'Space', { up: ['KeyW', 'Space'] }],
  ['swaps with another action', slot('up', 0), 'KeyZ', { up: ['KeyZ', 'ArrowUp'], light: ['KeyJ', 'KeyW'] }],
  ["swaps an action's two keys", slot('up', 0), 'ArrowUp', { up: ['ArrowUp', 'KeyW'] }],
  ['takes the same key again', slot('up', 0), 'KeyW', {}],
  ['adds a second key', slot('up', 1, 'first'), 'Space', { up: ['KeyW', 'Space'] }],
  ['adds no key twice', slot('up', 1, 'first'), 'KeyW', {}],
  ["leaves the other player's only key", slot('up', 1, 'first'), 'KeyJ', {}],
])('rebinding %s', (_, where, key, changes) => {
  const [layouts, expected] = [structuredClone(DEFAULT_LAYOUTS), structuredClone(DEFAULT_LAYOUTS)];
  Object.assign(expected[where.owner].keyboard, changes);
  rebind(layouts, where, key);
  expect(layouts).toEqual(expected);
});

test("an action's last key cannot be removed", () => {
  const layouts = structuredClone(DEFAULT_LAYOUTS);
  for (let i = 0; i < 2; i++) unbind(layouts, slot('up', 0));
  expect(layouts.alone.keyboard.up).toEqual(['ArrowUp']);
});

test('bindings open in the form in which they have been stored', () => {
  const actions = ['up', 'left', 'down', 'right', 'light', 'heavy', 'throw'];
  const bound = (controlAt) => Object.fromEntries(actions.map((action, at) => [action, [controlAt(at)]]));
  const layout = (key) => ({ keyboard: bound((at) => key + (at + 1)), gamepad: bound((at) => `button${at}`) });
  const stored = { alone: layout('Digit'), first: layout('F'), second: layout('Numpad') };
  vi.stubGlobal('localStorage', {
    getItem: (key) => (key === 'hitconfirm-demo-controls' ? JSON.stringify(stored) : null),
  });
  expect(savedLayouts()).toEqual(stored);
});
