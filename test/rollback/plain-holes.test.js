import { describe, expect, test } from 'vitest';
import { encode } from '../../src/bytes/msgpack.js';
import { createLocalMatch, defineGame, defineInput, recordReplay, spectate, verifyReplay } from '../../src/index.js';
import { FIRST_EDITION } from '../../src/rollback/edition.js';
import { PlainKeeper } from '../../src/rollback/plain/keeper.js';
import { checkProperties, MANY_ITEMS } from '../../src/rollback/plain/properties.js';
import { createNetwork, syncTest } from '../../src/testing.js';

const input = defineInput({ fire: 'button' });
const gameOf = (init, step) => defineGame({ version: '1', players: 2, input, init, step });
const withItem = (array, index) => Object.assign(array, { [index]: 1 });

function playLocally(game, ticks) {
  const match = createLocalMatch({ game });
  for (let tick = 0; tick < ticks; tick++) match.update((tick * 1000) / 60, () => ({}));
}

function travelled(state) {
  const [sender, receiver] = [new PlainKeeper(), new PlainKeeper()];
  const copy = receiver.adopt({});
  receiver.load(copy, receiver.deserialize(sender.serialize(sender.save(sender.adopt(state)))));
  return copy;
}

describe('holes in arrays', () => {
  test('survive rollbacks, and reach a late spectator and a replay', () => {
    const game = gameOf(
      () => ({ slots: new Array(8), seen: 0 }),
      (state, pads, frame) => {
        if (pads[0].fire) state.slots[frame.number % 8] ??= { life: 3 };
        state.slots.forEach((shot, i) => {
          state.seen++;
          if (--shot.life === 0) delete state.slots[i];
        });
        if (frame.number === 900) frame.end([0]);
      },
    );
    syncTest(game, { ticks: 300 });
    const network = createNetwork({ conditions: { delay: 60 } });
    const matches = network.play(game, { spectators: true });
    network.run(8000);
    const recording = recordReplay(matches[1]);
    const watcher = spectate({ game, transport: network.transport('watcher'), peers: ['0', '1'] });
    network.drive(watcher);
    network.run(10_000);
    expect(matches[1].stats.total.rollbacks).toBeGreaterThan(10);
    for (const { result, state, stats } of [...matches, watcher]) {
      expect([result.winners, stats.total.desyncs]).toEqual([[0], 0]);
      expect(state).toStrictEqual(matches[0].state);
    }
    expect(verifyReplay(game, recording.bytes())).toMatchObject({ ok: true, decided: true, restores: 1 });
  });

  test('hash as undefined does, and are filled at the start under the first edition', () => {
    const keeper = new PlainKeeper();
    const hashOf = (list) => keeper.checksum(keeper.save({ list }));
    expect(hashOf(new Array(2))).toBe(hashOf([undefined, undefined]));
    expect(keeper.adopt({ list: new Array(2) }, FIRST_EDITION)).toStrictEqual({ list: [undefined, undefined] });
  });

  test('may be nearly all of a long array', () => {
    const { list } = travelled({ list: withItem(new Array(100_000), 70_000) });
    expect([list.length, Object.keys(list)]).toEqual([100_000, ['70000']]);
  });

  test('are refused past a million, with the path', () => {
    const message = /^state\.byId has a length of 1000000001, .* holes/;
    const later = gameOf(
      () => ({ byId: [] }),
      ({ byId }) => void withItem(byId, 1e9),
    );
    expect(() => playLocally(later, 60)).toThrow(message);
    expect(() => syncTest(later)).toThrow(message);
    expect(() => travelled({ byId: Object.freeze(withItem([], 1e9)) })).toThrow(message);
    expect(() => travelled({ rows: [new Array(600_000), new Array(600_000)] })).toThrow('state.rows[1] has a length');
    expect(() => checkProperties({ byId: withItem([], 4e9) }, MANY_ITEMS)).not.toThrow();
  });

  test('are read only as the items of an array, one cell each', () => {
    const [OBJECT, ARRAY, HOLE] = [[0], [2], [7]];
    const keeper = new PlainKeeper();
    const read = (...cells) => keeper.inspect(keeper.deserialize(encode([cells, []])));
    expect(read(ARRAY, 2, HOLE, HOLE)).toStrictEqual(new Array(2));
    for (const cells of [[HOLE], [OBJECT, 1, 'a', HOLE], [OBJECT, 1, HOLE, 1], [ARRAY, HOLE], [ARRAY, 1e9, HOLE]]) {
      expect(() => read(...cells)).toThrow(/damaged/);
    }
  });
});

test("Node's Buffer is still one after it has travelled", () => {
  expect(travelled({ bytes: Buffer.from([1, 2]) }).bytes.readUInt16BE(0)).toBe(258);
});

class Pair extends Float32Array {}
class Boss {}

test.each([
  ['state.pair is an instance of Pair', (state) => Object.assign(state, { pair: new Pair(2) })],
  ['state.box is an object whose prototype was changed', ({ box }) => Object.setPrototypeOf(box, Boss.prototype)],
  ['state.box is an object whose prototype was changed', ({ box }) => Object.setPrototypeOf(box, null)],
  [
    'state.heir is an object with a prototype',
    (state) => Object.assign(state, { heir: Object.create(Object.create(null)) }),
  ],
  ['state.list is an object whose prototype was changed', ({ list }) => Object.setPrototypeOf(list, [1])],
  ['state.list.cursor is a property of an array', ({ list }) => Object.assign(list, { cursor: 1 })],
  ['state.long.cursor is a property of an array', ({ long }) => Object.assign(long, { cursor: 1 })],
])('%s, however late in a match and in the state', (message, spoil) => {
  const crowd = Array.from({ length: 250 }, () => ({}));
  const game = gameOf(
    () => ({ crowd, box: {}, list: [1], long: Array(1100).fill(0) }),
    (state, _, frame) => void (frame.number === 300 && spoil(state)),
  );
  const network = createNetwork({ conditions: { delay: 60 } });
  network.play(game);
  expect(() => network.run(25_000)).toThrow(message);
});
