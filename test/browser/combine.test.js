import { expect, test, vi } from 'vitest';
import { combineInputs } from '../../src/browser/combine.js';

const combined = (...inputs) => combineInputs(inputs.map((input) => () => input))(0);

test('merges buttons, axes and other fields', () => {
  expect(combined({ a: true, b: false }, { a: false, b: false, c: true })).toEqual({ a: true, b: false, c: true });
  expect(combined({ x: 1, y: 1, z: 0 }, { x: 0.5, y: -0.25 }, { z: -1 })).toEqual({ x: 1, y: 0.75, z: -1 });
  expect(combined({ say: '' }, { say: 'gg' }, { say: 'no' })).toEqual({ say: 'gg' });
});

/** Left comes from one source and right from another. Each step holds L, R, Both or neither. */
function cleaned(whenOpposed, steps) {
  let step;
  const sources = [() => ({ left: 'LB'.includes(step) }), () => ({ right: 'RB'.includes(step) })];
  const source = combineInputs(sources, { opposites: [['left', 'right']], whenOpposed });
  return steps.replace(/./g, (held) => {
    step = held;
    const { left, right } = source(0);
    return '-LRB'[left + 2 * right];
  });
}

test.each([
  [undefined, 'LBBRB-', 'L--R--'],
  ['lastWins', 'LBBL-RBBR', 'LRRL-RLLR'],
  ['lastWins', 'LBRBL', 'LRRLL'],
  ['lastWins', 'L-BBR', 'L---R'],
])('with %s, holding %s gives %s', (whenOpposed, steps, expected) => {
  expect(cleaned(whenOpposed, steps)).toBe(expected);
});

test('keeps local players apart', () => {
  const held = [{ left: true }, { right: true }];
  const source = combineInputs([(player) => held[player]], { opposites: [['left', 'right']], whenOpposed: 'lastWins' });
  expect([source(0), source(1)]).toEqual(held);
  held.fill(Object.freeze({ left: true, right: true }));
  expect([source(0).right, source(1).right]).toEqual([true, false]);
});

test('disposes the sources that can be', () => {
  const dispose = vi.fn();
  combineInputs([() => ({}), Object.assign(() => ({}), { dispose })]).dispose();
  expect(dispose).toHaveBeenCalledOnce();
});

test.each([
  [() => ({}), {}, /list of input sources/],
  [[], { opposites: ['left', 'right'] }, /list of pairs/],
  [[], { whenOpposed: 'last' }, /whenOpposed/],
])('refuses bad arguments (%#)', (sources, options, message) => {
  expect(() => combineInputs(sources, options)).toThrow(message);
});

test('a vector at rest does not hide a later source', () => {
  expect(combineInputs([() => ({ aim: { x: 0, y: 0 } }), () => ({ aim: { x: 0, y: 9 } })])(0)).toEqual({
    aim: { x: 0, y: 9 },
  });
});

test.each([
  ['an async function', async () => ({ jump: true })],
  ['a function that returns a promise', () => Promise.resolve({ jump: true })],
])('%s is refused as a source', (_, source) => {
  const refusal = expect.objectContaining({ code: 'invalid-input', message: expect.stringContaining('async') });
  expect(combineInputs([() => ({ left: true }), source])).toThrow(refusal);
});
