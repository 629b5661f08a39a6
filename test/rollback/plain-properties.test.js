import { describe, expect, test } from 'vitest';
import { defineGame, defineInput } from '../../src/index.js';
import { createNetwork, syncTest } from '../../src/testing.js';

const input = defineInput({ fire: 'button' });
const gameOf = (init, step = () => {}) => defineGame({ version: '1', input, init, step });
const fresh = () => ({ box: {}, list: [1], bytes: new Uint8Array(2) });
const define = (object, key, how) => Object.defineProperty(object, key, { configurable: true, ...how });

describe.each([
  ['state.box.speed is a getter', ({ box }) => define(box, 'speed', { get: () => 1, enumerable: true })],
  ['state.box.secret is not enumerable', ({ box }) => define(box, 'secret', { value: 1 })],
  ['state.box[Symbol(id)] is under a symbol key', ({ box }) => Object.assign(box, { [Symbol.for('id')]: 1 })],
  ['state.list.cursor is a property of an array', ({ list }) => Object.assign(list, { cursor: 1 })],
  ['state.list["-1"] is a property of an array', ({ list }) => Object.assign(list, { '-1': 1 })],
  ['state.bytes.width is a property of an array', ({ bytes }) => Object.assign(bytes, { width: 1 })],
])('%s', (message, spoil) => {
  test('from init', () => {
    const state = fresh();
    spoil(state);
    expect(() => syncTest(gameOf(() => state))).toThrow(message);
  });

  test('from a step, in syncTest and in a match', () => {
    const game = gameOf(fresh, (state, _, frame) => frame.number >= 5 && spoil(state));
    expect(() => syncTest(game, { ticks: 6 })).toThrow(message);
    const network = createNetwork({ conditions: { delay: 50 } });
    network.play(game);
    expect(() => network.run(5000)).toThrow(message);
  });
});

test('the error for a class points to objectState', () => {
  expect(() => syncTest(gameOf(() => ({ boss: new (class Boss {})() })))).toThrow(/instance of Boss.*objectState/);
});
